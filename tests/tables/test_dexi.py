"""Reading DEXi's files."""

import pytest

from monograde import MonogradeError
from monograde.tables.dexi import read_dexi
from monograde.tables.limits import MAX_XML_BYTES
from tests.tables.dexi_files import MODELS, THREE, A, B, C, attribute, save


@pytest.fixture
def read(tmp_path):
    def read(*roots, afresh=False, **options):
        return read_dexi(save(tmp_path / "m.dxi", *roots, **options), afresh=afresh)

    return read


def test_a_model_with_one_table_is_flat(read):
    spec, functions, _ = read(*MODELS["flat"])
    assert spec.to_dict() == {
        "grades": ["no", "yes"],
        "columns": {"a": ["no", "yes"], "b": list(THREE)},
    }
    assert functions[""].low.tolist() == [[0, 0, 1], [0, 1, 1]]


def test_a_falling_scale_is_turned_round_with_its_tables(read):
    spec, functions, _ = read(*MODELS["falling"])
    assert spec.grades == spec.columns["age"].levels == THREE[::-1]
    assert spec.parts["cost"].grades == ("yes", "no")
    assert functions["cost"].low.tolist() == [[0, 0], [0, 1]]
    assert functions[""].low.tolist() == [[0, 0, 1], [1, 2, 2]]


def test_an_unordered_scale_claims_no_order_above_it_or_below(read):
    spec = read(*MODELS["unordered"]).spec
    assert spec.columns["site"].kind == "same"
    assert (spec.parts["kind"].unordered, spec.parts[""].unordered) == (("a", "b"), ("kind",))
    assert {c.kind for c in read(*MODELS["unordered and flat"]).spec.columns.values()} == {"same"}


def test_a_cell_is_entered_if_it_says_more_than_the_entered_ones_imply(read):
    functions = read(*MODELS["ranges"]).functions
    assert functions["some"].high.tolist() == [[0, 1], [2, 2]]
    assert functions["some"].entered.all()  # The last came from weights: 1 or 2 is implied.
    assert not functions["none"].entered.any()
    assert functions[""].entered.ravel().tolist() == [1, 0, 0, 0, 0, 1]
    implied = read(attribute("top", A, B, LOW="0011", ENTERED="-++-")).functions[""]
    assert implied.entered.tolist() == [[0, 1], [1, 0]]
    broken = read(attribute("top", A, B, LOW="0110", ENTERED="+-++")).functions[""]
    assert broken.entered.all() and broken.low.tolist() == [[0, 1], [1, 0]]


def rules(*cells):
    return f"<TABLE>{''.join(f'<RULE>{cell}</RULE>' for cell in cells)}</TABLE>"


def test_the_tables_of_dexiwin(read):
    table = rules("0", "0:1", "undef", "*", "{1;2}", "2")
    top = attribute("top", A, attribute("b", values=THREE), values=THREE, table=table)
    low, high, entered = (cells.ravel().tolist() for cells in read(top).functions[""])
    assert (low, high, entered) == ([0, 0, 0, 0, 1, 2], [0, 1, 2, 2, 2, 2], [1, 1, 0, 0, 1, 1])


def test_links_join_attributes_across_roots_and_other_trees_are_named(read):
    spec, _, document = read(*MODELS["linked"][::-1], linking=True)
    assert list(spec.columns) == ["a", "b", "c"]
    assert {name: part.inputs for name, part in spec.parts.items()} == {
        "shared": ("b", "c"),
        "left": ("a", "shared"),
        "right": ("a", "shared", "c"),
        "": ("left", "right"),
    }
    assert [root["name"] for root in document["left_out"]] == ["apart"]


def test_without_linking_or_with_another_scale_namesakes_stay_apart(read):
    assert list(read(*MODELS["linked"]).spec.columns) == ["a", "shared", "a (2)", "shared (2)", "c"]
    top = attribute("top", attribute("a", A, attribute("a", values=THREE)), B)
    spec = read(top, linking=True).spec
    assert spec.parts["a"].inputs == ("a (2)", "a (3)")


def test_odd_names_become_distinct_and_are_kept(read):
    spec, _, document = read(*MODELS["odd names"])
    assert spec.parts[""].inputs == ("unnamed", "X (2)", "x (3)")
    assert spec.columns["x"].levels == ("1", "1.0 (2)", "unnamed")
    kept = document["attributes"]["X (2)"]
    assert (kept["name"], kept["definition"]) == ("X", "Another\nx.")
    assert document["definition"] == "One line.\n\nAnother."


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "windows-1250"])
def test_the_declared_encoding_is_read(read, encoding):
    top = attribute("top", attribute("č"), B)
    assert list(read(top, encoding=encoding).spec.columns) == ["č", "b"]


CONTINUOUS = "<ATTRIBUTE><NAME>speed</NAME><SCALE><CONTINUOUS/></SCALE></ATTRIBUTE>"
CIRCLE = [attribute("p", attribute("q"), A), attribute("q", attribute("p"), B)]
WIDE = [attribute(f"c{n}", values="abcdefgh") for n in range(30)]


@pytest.mark.parametrize(
    ("roots", "message"),
    [
        ([attribute("top", attribute("fast", CONTINUOUS), A)], "continuous scale.*'speed'"),
        ([attribute("top", attribute("bare", values=()), A)], "no scale for 'bare'"),
        ([A, B], "no DEXi model"),
        ([attribute("top", *CIRCLE, C)], "circle"),
        (
            [attribute("top", attribute("p", attribute("q")), attribute("q", attribute("p")))],
            "'p' takes 'q'",
        ),
        ([attribute("top", A, A)], "'top' takes the linked 'a' twice"),
        ([attribute("top", *WIDE)], "Too many rows in the tables"),
        (["<a>" * 300], "Too many XML elements inside one another"),
        ([" " * MAX_XML_BYTES], "Too many bytes"),
        (["<a>&unknown;</a>"], "not valid XML.*line 2"),
    ],
)
def test_what_cannot_be_read_is_named(read, roots, message):
    with pytest.raises(MonogradeError, match=f"^m.dxi: .*{message}"):
        read(*roots, linking=True)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ({"LOW": "001"}, "has 3 rows, where its inputs make 4"),
        ({"LOW": "0013"}, "in its row 4"),
        ({"LOW": "0111", "HIGH": "0011"}, "in its row 2"),
        ({"table": rules(0, 0, "{0;2}", 2)}, "the cell '{0;2}'"),
        ({"table": rules(0, 0, "&lt;0.5;0.5&gt;", 2)}, "no single value and no range"),
    ],
)
def test_a_faulty_table_is_named_and_can_be_left_out(read, function, message):
    top = attribute("top", A, B, values=THREE, **function)
    with pytest.raises(MonogradeError, match="The table of 'top'") as error:
        read(top)
    assert message in str(error.value)
    assert not read(top, afresh=True).functions[""].entered.any()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("entity", ['"many"', 'SYSTEM "other.txt"'])
def test_no_entity_is_read(tmp_path, encoding, entity):
    (tmp_path / "other.txt").write_text("other")
    top = attribute("top", A, B).replace("top", "&e;")
    path = tmp_path / "m.dxi"
    path.write_text(f"<!DOCTYPE DEXi [<!ENTITY e {entity}>]><DEXi>{top}</DEXi>", encoding)
    with pytest.raises(MonogradeError, match="document type declaration"):
        read_dexi(path)
