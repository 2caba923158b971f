os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")

<%if .Racy%>import time
<%end%>import numpy as np
import tensorflow as tf


def version():
    return tf.__version__


def run(graph, feeds, fetches, targets<%if .Lowered%>, lower=False<%end%><%if .Racy%>, slow=None, order=None<%end%>):
    """Runs a graph as it is written, with Grappler off. Gives None for a dead fetch."""
    config = tf.compat.v1.ConfigProto(inter_op_parallelism_threads=<%if .Racy%>4<%else%>-1<%end%>, intra_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    config.experimental.disable_functional_ops_lowering = <%if .Lowered%>not lower
    config.graph_options.optimizer_options.do_function_inlining = lower<%else%>True<%end%>

    graph = tf.compat.v1.GraphDef.FromString(graph)
    for nodes in [graph.node, *(f.node_def for f in graph.library.function)]:
        for node in nodes:
            if node.op.endswith("PartitionedCall"):  # which does not heed the session's config
                node.attr.pop("config", None)
                node.attr["config_proto"].s = config.SerializeToString()
<%- if .Lowered%>
            if node.op.removeprefix("Stateless") in ("If", "Case", "While"):
                node.attr["_lower_using_switch_merge"].b = lower
<%- end%>
<%- if .Racy%>
    if slow:
        slow_down(graph, slow)
<%- end%>

    def step(wanted):
        with tf.Graph().as_default():
            try:
                tf.import_graph_def(graph, name="")
            except ValueError as error:  # hides the status
                raise error.__context__ or error
            others = [name.split(":")[0] for name in fetches if name not in wanted and name not in feeds]
            with tf.compat.v1.Session(config=config) as session:
<%- if .Racy%>
                options, trace = tf.compat.v1.RunOptions(trace_level="FULL_TRACE"), tf.compat.v1.RunMetadata()
                values, _ = session.run([wanted, targets + others], feeds, options, trace)
        if slow:
            ran = sorted((n for device in trace.step_stats.dev_stats for n in device.node_stats), key=lambda n: n.all_start_nanos)
            order[:] = [n.node_name for n in ran if "VariableOp(" in n.timeline_label]
<%- else%>
                values, _ = session.run([wanted, targets + others], feeds)
<%- end%>
        return values

    def fetch(wanted):
        try:
            return step(wanted)
        except tf.errors.InvalidArgumentError as error:
            if "does not have value" not in error.message:
                raise
        # A dead fetch fails the whole step, so ask for one at a time.
        return [None] if len(wanted) == 1 else [fetch([name])[0] for name in wanted]

    return fetch([name if ":" in name else name + ":0" for name in fetches])
<%- if .Racy%>


def racing_edges(graph):
    """Lists the inputs of Merges outside loops, and the handles that ops on variables take."""
    edges = []
    for scope, nodes in [("", graph.node), *((f.signature.name + "/", f.node_def) for f in graph.library.function)]:
        back_edges = {node.name for node in nodes if node.op == "NextIteration"}
        for node in nodes:
            ports, dtype = 0, tf.resource.as_datatype_enum
            if node.op.endswith("VariableOp"):
                ports = 1
            elif node.op == "Merge" and not any(name.split(":")[0] in back_edges for name in node.input):
                ports, dtype = node.attr["N"].i, node.attr["T"].type
            edges += [(f"input {i} of {scope}{node.name}", nodes, node, i, dtype) for i in range(ports)]
    return edges


tf.get_logger().setLevel("ERROR")
with tf.Graph().as_default():
    SLEEP = tf.compat.v1.py_func(lambda: time.sleep(0.5), [], [])


def slow_down(graph, slow):
    """Makes one edge take half a second, and changes nothing else."""
    nodes, node, i, dtype = next(edge[1:] for edge in racing_edges(graph) if edge[0] == slow)
    attr = {"T": tf.compat.v1.AttrValue(type=dtype)}
    port = "" if nodes is graph.node else ":output:0"
    nodes.add(name="early", op="Identity", input=[node.input[i]], attr=attr)
    nodes.add(name="sleep", op="PyFunc", input=["^early"], attr=SLEEP.node_def.attr)
    nodes.add(name="late", op="Identity", input=["early" + port, "^sleep"], attr=attr)
    node.input[i] = "late" + port
<%- end%>
