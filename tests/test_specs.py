import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import textspot
from pictures import ROOT
from textspot.spec import load_spec
from textspot.spec_files import named_pipelines


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: default\ndetecter: {use: fcn}", "a.yaml:2: unknown key 'detecter'; did you mean 'detector'?"),
        (
            "extends: default\npruner:\n  treshold: 1",
            "a.yaml:3: pruner.treshold: 'heatmap' has no such option; did you mean 'threshold'?",
        ),
        (
            "extends: default\npruner:\n  threshold: 7",
            "a.yaml:3: pruner.threshold: Input should be less than or equal to 1, not 7",
        ),
        (
            "extends: default\nscorer: {use: allign}",
            "a.yaml:2: scorer.use: there is no scorer named 'allign'; did you mean 'align'?",
        ),
        (
            "extends: default\nscorer: cosine",
            "a.yaml:2: the scorer 'cosine' needs 'vectors', which no stage before it gives; "
            "it comes from descriptor 'phoc'",
        ),
        ("extends: default\ndetector: null", "the proposer 'shapes' needs 'text map'"),
        ("extends: default\ndetector: acme.fast", "a.yaml:2: detector.use: no plugin named 'acme' is installed"),
        ("extends: default\ndetector: segmenter", "a.yaml:2: detector.path: this option is required"),
        (
            "extends: defualt",
            "a.yaml:1: extends: 'defualt' is neither a named pipeline nor a file; did you mean 'default'?",
        ),
        ("extends: a.yaml", "a.yaml extends itself"),
        ("pruner: null\npruner: null", "a.yaml:2: the key 'pruner' is already set"),
        ("detector: {backend: onnx}", "a.yaml:1: the detector has no `use` key"),
        ("detector:\n\tuse: fcn", "a.yaml:2: not valid YAML"),
        ("", "a.yaml:1: a spec must be a mapping"),
        ("detector: !!python/object/apply:os.getcwd []", "a.yaml:1: detector must be a mapping"),
        ("detector: {use: !!python/name:os.getcwd ''}", "a.yaml:1: not a plain YAML value"),
        ("a: " + "[" * 500, "past the limit of 16 levels"),
    ],
)
def test_a_mistake_is_placed_and_explained(cli, tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    ran = cli("check", tmp_path / "a.yaml")
    assert ran.status == 2
    assert message in ran.err


@given(
    st.lists(
        st.sampled_from(
            [*"{}[]:,-&*!?\n\n  '#", "detector", "extends", "default", "use", "fcn", "null", "1", "!!int", "<<"]
        )
    )
)
def test_any_text_is_a_spec_or_a_spec_error(tmp_path_factory, tokens):
    file = tmp_path_factory.getbasetemp() / "any.yaml"
    file.write_text("".join(tokens))
    try:
        outcome = load_spec(file).name
    except textspot.SpecError as error:
        outcome = str(error)
    assert "any.yaml" in outcome


def test_extends_merges_options_and_paths_start_from_their_own_file(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/b.yaml").write_bytes(b"\xef\xbb\xbfextends: early-pruning\r\ndetector: {weights: mine}\r\n")
    (tmp_path / "a.yaml").write_text("extends: base/b.yaml\npruner: {threshold: 0.2}\ndescriptor: ppocr")
    stages = load_spec(tmp_path / "a.yaml", {"detector.step": 2}).to_json()
    assert stages["detector"] == {"use": "fcn", "weights": str(tmp_path / "base/mine"), "step": 2, "look": 0}
    assert stages["pruner"] == {"use": "heatmap", "when": "early", "threshold": 0.2, "rank": "both"}
    assert stages["descriptor"] == {"use": "ppocr"}


def test_set(cli):
    assert cli("check", "default", "--set", "pruner.threshold=1e-1", "--json").json[0]["pruner"]["threshold"] == 0.1
    assert "pruner" not in cli("check", "default", "--set", "pruner=null", "--json").json[0]
    assert (
        "--set prunr.when: unknown stage 'prunr'; did you mean 'pruner'?"
        in cli("check", "default", "--set", "prunr.when=late").err
    )


def test_the_schema_accepts_every_named_pipeline_and_refuses_a_typo(cli):
    schema = json.loads(cli("schema").out)
    for path in named_pipelines().values():
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"pruner": {"use": "heatmap", "treshold": 1}}, schema)
    assert len(cli("pipelines", "--json").json) == 10


def test_the_reference_is_current(cli):
    assert cli("schema", "--markdown").out == (ROOT / "docs/stages.md").read_text()
