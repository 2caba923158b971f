"""<%.Found.Claim%>

Exits with 1 if <%.Bundled%> gets this wrong, with 0 if it is right, and with 2 if this script is broken.
<%- if .IsFatal%>
The fault ends the process. A run that hangs is ended by SIGALRM.
<%- end%>
"""

import os, sys, traceback

sys.excepthook = lambda *error: (traceback.print_exception(*error), os._exit(2))

<%.Driver%>

# The case.

<%if .IsFatal%>import faulthandler, resource, signal
<%end%><%if .MayReadGarbage%>import ctypes
<%end%><%if not .Exact%>import math
<%end%>import numpy as np
<%with .Text%>from google.protobuf import text_format
from tensorflow.core.framework.graph_pb2 import GraphDef

GRAPH = text_format.Parse(r'''
<%.%>''', GraphDef()).SerializeToString()
<%else%>import base64

# A GraphDef. The issue shows it as text.
GRAPH = base64.b64decode("""
<%range base64 .Graph%><%.%>
<%end%>""")
<%end%>FEEDS = {<%range $name, $value := .Feeds%>
    <%pyString $name%>: <%pyTensor $value%>,<%end%><%if .Feeds%>
<%end%>}
FETCHES = <%pyStrings .Fetches%>
TARGETS = <%pyStrings .Targets%>
<%if .Error%>EXPECTED = "<%.Error%>"


def is_expected(actual):
    return isinstance(actual, Exception) and getattr(actual, "error_code", 3) == <%printf "%d" .Error%>  # 3 is INVALID_ARGUMENT
<%else%>EXPECTED = <%pyTensors .Want%>  # None is a dead tensor


def is_same(expected, actual):
    if expected is None or actual is None:
        return expected is actual
    return (expected.dtype, expected.shape) == (actual.dtype, actual.shape) and all(
        a == b or (a != a and b != b)<%if not .Exact%> or (expected.dtype.kind == "f" and math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-5))<%end%>
        for a, b in zip(expected.flat, actual.flat)
    )


def is_expected(actual):
    return isinstance(actual, list) and len(actual) == len(EXPECTED) and all(map(is_same, EXPECTED, actual))
<%end%>

def try_run(label, **options):
    """Prints what a run gives, and returns whether that is right."""
    try:
        actual = run(GRAPH, FEEDS, FETCHES, TARGETS, **options)
        actual = [value if value is None else np.asarray(value, object if isinstance(value, bytes) else None) for value in actual]
<%- if .IsFatal%>
    except MemoryError:  # which ends a C++ program
        os.abort()
<%- end%>
<%- if eq .Bundled "tensorflow"%>
    except tf.errors.OpError as error:
<%- else%>
    except (ImportError, NameError, NotImplementedError):  # These are no answer.
        raise
    except Exception as error:
<%- end%>
        actual = error
    print(f"{label}:", f"{type(actual).__name__}: {actual}" if isinstance(actual, Exception) else actual, flush=True)
    return is_expected(actual)


<%if .IsFatal%>faulthandler.enable()
resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
signal.alarm(60)
<%end%><%if .MayReadGarbage%>ctypes.CDLL(None).mallopt(-6, 0xA5)  # M_PERTURB: memory that nothing has written is never zero
<%end%>np.set_printoptions(floatmode="unique", threshold=sys.maxsize)
print("<%.Bundled%>", version())
print("expected:", EXPECTED, flush=True)
<%if .Lowered%>assert try_run("not lowered"), "the graph goes wrong even before it is lowered"
is_right = try_run("lowered", lower=True)
<%else%>is_right = try_run("actual")
<%end%><%if .Racy%>
# No result may depend on the schedule, and nor may the order of the ops on variables.
orders = []
for edge, *_ in racing_edges(tf.compat.v1.GraphDef.FromString(GRAPH)):
    orders.append([])
    is_right &= try_run(f"lowered, with {edge!r} slow", lower=True, slow=edge, order=orders[-1])
    if orders[-1]:
        print("  ran in the order", orders[-1])
is_right &= all(order == orders[0] for order in orders)
<%end%>print("OK" if is_right else "FAULT", flush=True)
os._exit(0 if is_right else 1)
