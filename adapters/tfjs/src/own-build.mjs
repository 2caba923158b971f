// A module hook that takes TensorFlow.js from the user's own node_modules.

let parentURL = '';

/** @type {import('node:module').InitializeHook<string>} */
export const initialize = (projectURL) => {
  parentURL = projectURL;
};

/** @type {import('node:module').ResolveHook} */
export const resolve = (name, context, next) =>
  next(name, name.startsWith('@tensorflow/') ? { ...context, parentURL } : context);
