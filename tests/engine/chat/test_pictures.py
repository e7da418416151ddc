"""Pictures cost what transformers' image processors say."""

import base64
import json

import numpy as np
import pytest
from PIL import Image

from engine import InspectorError
from engine.chat import Chat, Concern, PixelLimits, encode_many, parse_record, vision
from engine.chat.pictures import fetch_picture
from engine.encoding import Layer
from engine.loading.chat_templates import read_template_file
from tests.chats import encode, said, small_model, web_server
from tests.material import shared, shared_tokenizer

SIZES = [(640, 480), (30, 41), (1900, 200), (1500, 1100)]


@pytest.fixture
def picture(tmp_path):
    def picture(width=640, height=480, suffix="png", **options):
        Image.new("RGB", (width, height), "teal").save(
            path := tmp_path / f"{width}x{height}.{suffix}", **options
        )
        return path

    return picture


def asking(*addresses):
    return said([*({"type": "image", "image": str(a)} for a in addresses), {"type": "text", "text": "What?"}])


def with_files_of(name):
    """The small tokenizer with a real model's configuration."""
    folder = shared(f"tokenizers/{name}")
    return small_model(
        name, **{stem: (folder / f"{stem}.json").read_text() for stem in ("config", "preprocessor_config")}
    )


def processor_of(name):
    from transformers import AutoImageProcessor

    return AutoImageProcessor.from_pretrained(shared(f"tokenizers/{name}"))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["qwen2-vl", "qwen3-vl", "glm-4.1v-config-only"])
def test_the_grid_is_the_processors(name, size, picture):
    path, processor = picture(*size), processor_of(name)
    shape = np.asarray(processor(Image.open(path))["image_grid_thw"])[0].tolist()
    (placed,) = encode(with_files_of(name), asking(path)).pictures
    assert (
        list(placed.grid.shape) == shape and len(placed.tokens) == np.prod(shape) // processor.merge_size**2
    )
    assert (placed.grid.height, placed.grid.width) == tuple(n * processor.patch_size for n in shape[1:])


@pytest.mark.parametrize("size", SIZES)
def test_mllama_keeps_one_token_for_its_tiles(size, picture):
    name, path = "llama3.2-vision-config-only", picture(*size)
    processor = processor_of(name)
    resized, tiles = processor.resize(
        np.zeros((3, *size[::-1]), np.uint8), processor.size, processor.max_image_tiles
    )
    encoding = encode(with_files_of(name), asking(path), positions=True)
    (placed,) = encoding.pictures
    assert (placed.grid.height, placed.grid.width) == resized.shape[1:] and placed.grid.shape == (1, *tiles)
    assert len(placed.tokens) == 1 and Layer.POSITION not in encoding.layers


@pytest.mark.parametrize("name", ["qwen2-vl", "qwen3-vl"])
def test_the_ids_are_those_of_the_widened_text(name, picture):
    from transformers import AutoTokenizer

    paths, reference = (
        [picture(), picture(100, 300)],
        AutoTokenizer.from_pretrained(shared(f"tokenizers/{name}")),
    )
    grids = np.asarray(processor_of(name)([Image.open(path) for path in paths])["image_grid_thw"])
    text = reference.apply_chat_template(asking(*paths), tokenize=False, add_generation_prompt=True)
    first, *rests = text.split("<|image_pad|>")
    widened = first + "".join(
        "<|image_pad|>" * (g.prod() // 4) + rest for g, rest in zip(grids, rests, strict=True)
    )
    chat = Chat(parse_record(asking(*paths)), generation_prompt=True)
    encoding = chat.encode(shared_tokenizer(name))
    assert encoding.ids.tolist() == reference.encode(widened) and not encoding.notes
    assert encode_many(shared_tokenizer(name), [chat])[0].tolist() == encoding.ids.tolist()
    assert all((encoding.layers[Layer.MESSAGE][placed.tokens] == 0).all() for placed in encoding.pictures)
    assert (encoding.starts[1:] >= encoding.ends[:-1]).all()


@pytest.mark.parametrize(
    ("name", "count"), [("glm-4.1v-config-only", 391), ("llama3.2-vision-config-only", 1)]
)
def test_the_models_own_template_places_the_picture(name, count, picture):
    folder = shared(f"tokenizers/{name}")
    tokenizer = small_model(
        f"{name} with its template",
        read_template_file(next(folder.glob("chat_template.*"))),
        tokenizer=small_model().files.read("tokenizer.json").decode().replace("<|image_pad|>", "<|image|>"),
        preprocessor_config=(folder / "preprocessor_config.json").read_text(),
    )
    encoding = encode(tokenizer, said([{"type": "image_url", "image_url": {"url": str(picture())}}, "What?"]))
    assert encoding.ids.tolist().count(tokenizer.vocabulary.id_of("<|image|>")) == count


def test_pixel_limits_shrink_and_enlarge_the_grid(picture):
    def shape(**limits):
        return (
            encode(small_model(), asking(picture(560, 280)), pixel_limits=PixelLimits(**limits))
            .pictures[0]
            .grid.shape
        )

    assert (shape(), shape(most=280 * 140), shape(least=1120 * 560)) == (
        (1, 20, 40),
        (1, 10, 20),
        (1, 40, 80),
    )
    with pytest.raises(InspectorError, match="between 1 and"):
        PixelLimits(most=10**9)


def test_qwen2_5_vl_names_a_processor_of_its_own(picture):
    config = {"image_processor_type": "Qwen2_5_VLImageProcessor", "min_pixels": 3136, "max_pixels": 12845056}
    tokenizer = small_model("qwen2.5", preprocessor_config=json.dumps(config))
    assert len(encode(tokenizer, asking(picture())).pictures[0].tokens) == 391


def test_a_photo_is_turned_upright(picture):
    (exif := Image.Exif())[0x0112] = 6
    assert encode(small_model(), asking(picture(suffix="jpg", exif=exif))).pictures[0].grid.shape == (
        1,
        46,
        34,
    )


def test_every_way_to_name_a_picture(picture):
    path = picture()
    data = base64.b64encode(path.read_bytes()).decode()
    parts = [
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}},
        {"type": "image", "base64": data},
        {"type": "image", "url": path.as_uri()},
        {"type": "image", "path": path.name},
    ]
    encoding = Chat(parse_record(said(parts), path.parent)).encode(small_model())
    assert [len(placed.tokens) for placed in encoding.pictures] == [391] * 4


def test_a_url_is_fetched_only_when_asked(picture, mistral):
    with web_server(picture().read_bytes()) as (url, requests):
        for tokenizer in mistral, small_model():
            encoding = encode(tokenizer, said([{"type": "image_url", "image_url": {"url": url}}, "What?"]))
        assert not requests and encoding.pictures[0].picture.awaits_fetching
        assert "fetched only if you ask" in encoding.notes[0].message
        assert (
            len(encode(small_model(), asking(url), fetched={url: fetch_picture(url)}).pictures[0].tokens)
            == 391
        )


def test_a_picture_that_cannot_be_counted_says_why(picture, tmp_path):
    (tmp_path / "text.png").write_text("text")
    addresses = tmp_path / "gone.png", tmp_path / "text.png", tmp_path, picture(4000, 10), "data:;base64,a"
    encoding = encode(small_model(), asking(*addresses))
    messages = [note.message for note in encoding.notes if note.concern is Concern.PICTURE]
    for message, words in zip(
        messages, ["no file", "not a picture", "no file", "ratio", "base64"], strict=True
    ):
        assert words in message
    assert [len(placed.tokens) for placed in encoding.pictures] == [1] * 5


def test_a_placeholder_without_a_picture_is_pointed_out(picture):
    encoding = encode(small_model(), [*asking(picture()), {"role": "assistant", "content": "<|image_pad|>"}])
    assert "would refuse" in encoding.notes[0].message


def test_a_text_only_model_is_no_error(picture):
    encoding = encode(small_model("text only", preprocessor_config="{}"), asking(picture()))
    assert "no image processor" in encoding.notes[0].message


@pytest.mark.parametrize("name", ["qwen2-vl", "qwen3-vl", "glm-4.1v-config-only", "qwen2.5-vl"])
def test_positions_are_the_whole_models(name, picture):
    torch = pytest.importorskip("torch")
    from transformers import AutoConfig, AutoModel

    if name == "qwen2.5-vl":
        tokenizer = small_model(name, config='{"model_type": "qwen2_5_vl"}')
    else:
        tokenizer = with_files_of(name)
    encoding = encode(tokenizer, asking(picture(), picture(300, 500)), positions=True)
    with torch.device("meta"):
        model = AutoModel.from_config(AutoConfig.from_pretrained(tokenizer.files.folder))
    ids = torch.tensor([encoding.ids.tolist()])
    wanted, _ = model.get_rope_index(
        ids,
        mm_token_type_ids=(ids == tokenizer.vocabulary.id_of("<|image_pad|>")).int(),
        image_grid_thw=torch.tensor([placed.grid.shape for placed in encoding.pictures]),
    )
    assert encoding.layers[Layer.POSITION].T.tolist() == wanted[:, 0].tolist()


def test_without_torch_pictures_still_count(picture, monkeypatch):
    monkeypatch.setattr(vision, "has_torch", lambda: False)
    encoding = encode(small_model(), asking(picture()), positions=True)
    assert len(encoding.pictures[0].tokens) == 391 and encoding.notes[-1].message == vision.NEEDS_TORCH
