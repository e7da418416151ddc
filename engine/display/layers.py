"""An encoding's layers in words."""

from engine.encoding import Encoding, Layer

TITLES: dict[str, str] = {
    Layer.MESSAGE: "From",
    Layer.LOSS: "Loss",
    Layer.ATTENTION: "Attention",
    Layer.TYPE_ID: "Type id",
    Layer.POSITION: "Position",
}


def layer_title(name: str) -> str:
    return TITLES.get(name, name)


def layer_value(encoding: Encoding, name: str, index: int) -> str:
    value = encoding.layers[name][index].tolist()
    match name:
        case Layer.MESSAGE:
            role = encoding.message_names[value] if 0 <= value < len(encoding.message_names) else "message"
            return "template" if value < 0 else f"{role} {value + 1}"
        case Layer.LOSS:
            return "learned" if value else "masked"
        case Layer.ATTENTION:
            return "1" if value else "0 (padding)"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
