"""An encoder's first half. Its last layers serve the whole sentence, and its middle ones know most about each word."""

import re
from pathlib import Path

MIDDLE = "middle_states"
_LAYER_END = re.compile(r"layer\.(\d+)\.(output\.LayerNorm|output_layer_norm)\.bias$")


def first_half(path: Path) -> bytes | None:
    """An ONNX graph whose one output is MIDDLE, or None if its layers are not named as in the BERT family."""
    import onnx  # slow to import

    model = onnx.load(path)
    graph = model.graph
    ends = {
        int(found[1]): node.output[0]
        for node in graph.node
        for name in node.input
        if (found := _LAYER_END.search(name))
    }
    if (middle := ends.get((len(ends) - 1) // 2)) is None or model.ByteSize() > onnx.checker.MAXIMUM_PROTOBUF:
        return None
    needed, nodes = {middle}, [onnx.helper.make_node("Identity", [middle], [MIDDLE])]
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            needed.update(node.input)
            nodes.append(node)
    output = onnx.helper.make_empty_tensor_value_info(MIDDLE)
    constants = [constant for constant in graph.initializer if constant.name in needed]
    graph.CopyFrom(onnx.helper.make_graph(nodes[::-1], "half", graph.input, [output], constants))
    return bytes(model.SerializeToString())
