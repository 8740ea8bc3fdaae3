"""What the guard sees in the text of tests and manifests."""

import pytest

from adapters.ports.git.holds import recipes
from adapters.ports.git.holds.lost_tests import cases_in, losses
from adapters.ports.git.holds.parts import guarded_part

SUITES = {
    "tests/test_a.py": """\
import pytest

class TestSums:
    @pytest.mark.parametrize(
        "n", [1, 2]
    )
    def test_one(self, n):
        assert add(n, 0) == n

def test_two():
    text = '''
def test_in_a_string(): ...
'''
    assert parse(text).functions == 1
""",
    "src/a.test.ts": """\
describe('sums', () => {
  it('one', () => {
    expect(add(1, 0)).toBe(1);
  });
  test.each([1, 2])("two", async (n) => {
    await fetch(`http://host/*`);
  });
});
""",
    "a_test.go": """\
package a

func TestOne(t *testing.T) {
\tcheck(t, Add(1, 0), 1)
}
""",
    "src/lib.rs": """\
pub fn add<'a>(a: &'a u8) {}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn one() {
        assert_eq!(add(1, 0), 1);
    }
}
""",
    "src/test/java/SumTest.java": """\
class SumTest {
    @Test
    void one() {
        assertEquals(1, add(1, 0));
    }
}
""",
    "src/test/kotlin/SumTest.kt": """\
class SumTest {
    @Test fun `one more`() {
        assertEquals(1, add(1, 0))
    }
}
""",
    "spec/a_spec.rb": """\
RSpec.describe Sum do
  it "one" do
    expect(add(1, 0)).to eq 1
  end
end
""",
}
PY, TS, GO, RS, JAVA, KT, RB = SUITES
NEW = "import pytest\n{}\ndef test_new():\n    assert other()\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (PY, "def test_two", "@pytest.mark.xfail\ndef test_two", ["skips test_two"]),
        (PY, "    text =", "    pytest.skip('slow')\n    text =", ["skips test_two"]),
        (PY, "class", "@unittest.skipIf(True, '')\nclass", ["skips test_one"]),
        (PY, "class TestSums", "class Sums", ["skips test_one"]),
        (
            PY,
            "import pytest",
            "pytestmark = pytest.mark.skip",
            ["skips test_one", "skips test_two"],
        ),
        (PY, "def test_two", "def _test_two", ["deletes test_two"]),
        (PY, "    def test_one", "    # def test_one", ["deletes test_one"]),
        (PY, "def test_two", "def test_renamed", []),
        (PY, "TestSums", "TestAdding", []),
        (PY, "test_in_a_string", "other", []),
        (PY, "== n", "== n + 0", []),
        (PY, "import pytest", "class Fake:\n    pass", []),
        (PY, "import pytest", NEW.format("@pytest.mark.skipif(WINDOWS, reason='')"), []),
        (PY, "import pytest", NEW.format("@pytest.mark.skip(reason='')"), ["skips test_new"]),
        (PY, "[1, 2]", "[]", ["skips test_one"]),
        (PY, "== 1\n", "== 1\ndef test_two():\n    pass\n", ["skips test_two"]),
        (PY, "== 1\n", "== 1\nclass TestSums:\n    pass\n", ["skips test_one"]),
        (PY, "def test_two", "off = pytest.mark.skip\n@off\ndef test_two", ["skips test_two"]),
        (PY, "class", "def parse():\n    a()\ndef a():\n    skip()\nclass", ["skips test_two"]),
        (
            PY,
            "class",
            "a = pytest.importorskip('a')\nclass",
            ["skips test_one", "skips test_two"],
        ),
        (PY, "Sums:", "Sums:\n    def setup_method(self):\n        skip()", ["skips test_one"]),
        (PY, "import pytest", NEW.format("posix = pytest.mark.skipif(WINDOWS)\n@posix"), []),
        (PY, "import pytest", NEW.format("@fixture\ndef other():\n    pytest.skip()"), []),
        (PY, "    text =", "    return\n    text =", ["skips test_two"]),
        (PY, "== 1\n", "== 1\n    return\n", []),
        (TS, "    expect(", "    return;\n    expect(", ["skips one"]),
        (TS, "    expect(", "    return expect(", []),
        (TS, "it(", "it.skip(", ["skips one"]),
        (TS, "it(", "xit(", ["skips one"]),
        (TS, "it(", "it.only(", ["runs only one"]),
        (TS, "'one',", "'one', {skip: true},", ["skips one"]),
        (TS, "describe(", "describe.skip(", ["skips one", "skips two"]),
        (TS, "  it('one', () => {\n", "  /*\n  it('one', () => {\n*/", ["deletes one"]),
        (TS, "'one'", '"adds nothing"', []),
        (GO, "\tcheck", '\tt.Skip("later")\n\tcheck', ["skips TestOne"]),
        (GO, "package", "//go:build never\n\npackage", ["skips TestOne"]),
        (GO, "TestOne", "testOne", ["deletes TestOne"]),
        (GO, "TestOne", "TestZero", []),
        (RS, "    async", "    #[ignore]\n    async", ["skips one"]),
        (RS, "cfg(test)", "cfg(any())", ["skips one"]),
        (RS, "#[tokio::test]", "", ["deletes one"]),
        (RS, "pub fn", "#[cfg(unix)]\npub fn", []),
        (JAVA, "class", '@Disabled("later")\nclass', ["skips one"]),
        (JAVA, "@Test", "// @Test", ["deletes one"]),
        (KT, "@Test", "@Ignore\n    @Test", ["skips one more"]),
        (RB, "  it", "  xit", ["skips one"]),
        (RB, '"one"', '"one", skip: true', ["skips one"]),
        (RB, "  it", "  before { skip }\n  it", ["skips one"]),
        (RB, '"one"', "'adds'", []),
    ],
)
def test_lost_tests(path, old, new, expected):
    text = SUITES[path]
    assert old in text
    assert lost(path, text, text.replace(old, new)) == expected


def lost(path, before, after):
    found = losses(cases_in(path, before), cases_in(path, after))
    return [f"{verb} {case.name}" for verb, case in found]


@pytest.mark.parametrize(("old", "new"), [(PY, "tests/testsums.py"), (TS, "test/a.test.off.ts")])
def test_a_move_to_a_name_that_not_every_runner_finds_counts(old, new):
    before, after = cases_in(old, SUITES[old]), cases_in(new, SUITES[old])
    assert [verb for verb, _ in losses(before, after)] == ["skips", "skips"]
    assert not list(losses(after, before))
    assert not list(losses([], after))


def test_a_new_test_does_not_make_up_for_another():
    before = "def test_a():\n    assert add(1, 2) == 3\n"
    assert lost(PY, before, "def test_b():\n    assert True\n") == ["deletes test_a"]


def test_a_short_test_may_be_renamed_with_the_function_that_it_calls():
    before = "def test_add():\n    assert add(1, 2) == 3\n"
    assert lost(PY, before, before.replace("add", "plus")) == []


def test_a_skip_counts_where_it_is_and_by_its_condition():
    mark = '@pytest.mark.skipif(\n    WINDOWS,\n    reason="no fork",\n)\n'
    a, b = "def test_a():\n    a()\n", "def test_b():\n    b()\n"
    assert lost(PY, mark + a + b, a + mark + b) == ["skips test_b"]
    assert lost(PY, mark + a, mark.replace("WINDOWS", "True") + a) == ["skips test_a"]
    assert lost(PY, mark + a, '@pytest.mark.skipif(WINDOWS, reason="it forks")\n' + a) == []
    assert lost(PY, mark + a, a) == []


POM = "<project xmlns='m'><build><plugins><plugin>{}</plugin></plugins></build></project>"
SUREFIRE = "<artifactId>maven-surefire-plugin</artifactId>"


@pytest.mark.parametrize(
    ("name", "text", "free", "held"),
    [
        (
            "pyproject.toml",
            "[project]\n{}",
            "version = '2'",
            "[tool.coverage.report]\nfail_under=1",
        ),
        ("pyproject.toml", "[tool.hatch.envs.a]\n{}", "dependencies = ['b']", "scripts.t = 'true'"),
        ("pyproject.toml", "{}", "[project.scripts]\na = 'b:c'", "not toml"),
        ("setup.cfg", "[metadata]\n{}", "version = 2", "[tool:pytest]\naddopts = -k a"),
        ("package.json", "{{{}}}", '"devDependencies": {"jest": "2"}', '"jest": {"bail": 0}'),
        ("package.json", "{{{}}}", '"version": "2"', '"scripts": {"test": "true"}'),
        ("Cargo.toml", "[package]\n{}", "[dev-dependencies]\ntest = '1'", "[lib]\ntest = false"),
        ("Cargo.toml", "[[test]]\n{}", "name = 'new'", "harness = false"),
        ("pom.xml", POM.format(SUREFIRE + "{}"), "<version>2</version>", "<skip>true</skip>"),
        ("build.gradle", "{}", "dependencies {\n  testImplementation 'a'\n}", "test {\n  a\n}"),
        ("vite.config.ts", "a({{\n{}\n}})", "  plugins: [b()],", "  test: {exclude: ['a']},"),
        ("tsconfig.json", "{{\n{}\n}}", '  "target": "es2022"', '  "strict": false'),
        ("conftest.py", "{}", "def app():\n    pass", "def pytest_collection_modifyitems(): ..."),
        ("conftest.py", "@fixture(autouse=True)\ndef a():\n    {}", "b()", "pytest.skip()"),
        ("conftest.py", "{}", "from pytest_mock import A", "from a import pytest_runtest_call"),
        ("conftest.py", "{}", "import pytest_asyncio", "np = pytest.importorskip('numpy')"),
        ("conftest.py", "{}", "posix = pytest.mark.skip()", "if CI:\n    pytest.skip()"),
        (".gitattributes", "{}", "*.diff text", "*.py filter=tidy"),
        ("a_test.go", "{}", "func TestA(t *testing.T) {}", "func TestMain(m *testing.M) {}"),
    ],
)
def test_only_test_and_script_settings_count(name, text, free, held):
    part = guarded_part(f"app/{name}")
    assert part(text.format(free)) == part(text.format("")) != part(text.format(held))


def test_a_justfile_is_read_as_a_makefile_is():
    text = 'py := "python"\n\nserve:\n  app\n\n@test flags="-q": lint\n  pytest\n\nlint:\n  ruff\n'
    assert recipes.in_makefile(recipes.goals(["test"], text), text) == [
        *('py := "python"', '@test flags="-q": lint', "  pytest", "lint:", "  ruff")
    ]
    assert recipes.in_makefile(recipes.goals([], text), text)[1:] == ["serve:", "  app"]
