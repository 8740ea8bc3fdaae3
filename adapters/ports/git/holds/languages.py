"""How each language writes a test, and how it switches one off."""

import re

import attrs

from adapters.ports.git.holds.outline import HASHES, SLASHES


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.MULTILINE | re.VERBOSE)


@attrs.frozen(kw_only=True)
class Language:
    syntax: re.Pattern[str]
    # The paths in which its runners look for tests.
    files: re.Pattern[str] = attrs.field(converter=_pattern)
    # Those of them in which every runner does.
    usual: re.Pattern[str] = attrs.field(converter=_pattern, default="")
    # The head of a test. The last group that matches is its name.
    # Whether it matches must show in one line, whatever follows that.
    test: re.Pattern[str] = attrs.field(converter=_pattern)
    # In a test or around it, this keeps it from running or from failing.
    skip: re.Pattern[str] = attrs.field(converter=_pattern)
    # So does this, but only in the head of the test or of what holds it.
    hides: re.Pattern[str] = attrs.field(converter=_pattern, default=r"^if\W*(false|False|0)\b")


LANGUAGES = (
    Language(
        syntax=HASHES,
        files=r"(^|/)(test[^/]*|[^/]*_tests?)\.py\Z",
        usual=r"(^|/)(test_[^/]*|[^/]*_test)\.py\Z",
        test=r"^(?:async\ )?def\ (test\w*)",
        skip=r"""
            \b(mark|pytest|unittest)\.(skip|xfail|importorskip|expectedFailure) | \bSkipTest\b
            | @(\w+\.)*(skip|xfail|expectedFailure|requires?_|needs_) | \.skipTest\(
            | ^\s*(skip|xfail|importorskip)\( | \b__test__\b | ^del\ [Tt]est
            | \b(parametrize\(\s*("[^"]*"|'[^']*'|[(\[][^()\[\]]*[)\]]),\s*(argvalues=)?
                | fixture\([^()]*\bparams=) (\[\s*\]|\(\s*\))
        """,
        hides=r"^(if|def)\ (?!test) | ^class\ (?!Test)(?=\w+(\((object)?\))?:) | ^@.*\bfixture\b",
    ),
    Language(
        syntax=SLASHES,
        files=r"""
            ((^|/)(tests?|__tests__|specs?|e2e)/(?!_|.*/_).* | [._-](test|spec|cy|test-d)
            | (^|/)test(-[^/]*)?) \.[cm]?[jt]sx?\Z
        """,
        usual=r"\.(test|spec)\.\w+\Z | (^|/)__tests__/",
        test=r"""
            ^(?:await\ |Deno\.)?[xf]?(?:it|test|specify)
            (?!\.(?:describe|before|after|use|extend|step|macro|set|serial\.(?:before|after)))
            (?:\.\w+)*[(`](?:(?:[^'"`\n]*\)\()?\s*(?:'([^'\n]*)|"([^"\n]*)|`([^`\n]*)))?
        """,
        skip=r"""
            \b(it|test|describe|suite|context|specify|this|t|ctx)(\.\w+){0,3}
            \.(skip|skipIf|runIf|only|todo|fixme|failing|fails?(?=\(\s*['"`].*,)|ignore)\b
            | ^\s*[xf](it|test|describe|context)[(.] | ['"`],\s*\{\s*(skip|only|todo)\s*:
        """,
    ),
    Language(
        syntax=SLASHES,
        files=r"^(?!(.*/)?([_.]|testdata/)).*_test\.go\Z",
        test=r"^func\ (?:\(.*?\)\ )?((?:Test|Fuzz|Example)(?![a-z]|Main\b)\w*)\(",
        skip=r"\b(t|tb|f|T\(\))\.Skip(f|Now)?\( | ^//go:build",
    ),
    Language(
        syntax=SLASHES,
        files=r"\.rs\Z",
        test=r"""
            ^\#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b(?s:.*?)(?:\bfn\ (\w+)|\Z)
            | ^(?:pub\ )?mod\ (tests?);
        """,
        skip=r"\#\[(cfg_attr\(.*)?\bignore\b | \#!\[cfg\((?!test\))",
        hides=r"\#\[cfg\((?!test\)) | \#\[should_panic",
    ),
    Language(
        syntax=SLASHES,
        files=r"(^|/)(\w*[tT]ests?/(.*/)?)(Test\w*|\w*(Tests?|TestCase|IT|Spec))\.(java|kt)\Z",
        test=r"""
            ^@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b
            (?s:.*?)(?:(?:\bvoid|\bfun|>)\ (?:(\w+)|`(.*?)`)|\Z)
            | ^public\ void\ (test\w+)
        """,
        skip=r"""
            @(\w+\.)*(Disabled|Ignore\b|Enabled) | \bassume[A-Z]\w*\(
            | \benabled\ ?=\ ?false[,)]
        """,
        hides=r"^(private|abstract)\b",
    ),
    Language(
        syntax=HASHES,
        files=r"(_(spec|test)|(^|/)(test|spec)_[^/]*)\.rb\Z",
        test=r"""
            ^def\ (test_\w+)
            | ^[xf]?(?:it|specify|example|scenario|test)\b[\ (]*(?:'([^'\n]*)|"([^"\n]*)|\{|do\b)
        """,
        skip=r"""
            (^|\{)\s*(skip|pending|omit)\b(?!\s*=)
            | ^\s*[xf](it|specify|scenario|describe|context)\b
            | ,\s*(:(skip|pending|focus)\b|(skip|pending|focus):) | ^__END__
        """,
    ),
)
PYTHON = LANGUAGES[0]
# Marks that leave no doubt. A new test with any other is taken to run where it can.
ALWAYS = re.compile(
    r"(mark\.|unittest\.|@)(skip|xfail|expectedFailure)\b(?!\(\s*(sys|os|not)\b)|#\[ignore"
    r"|@(Disabled|Ignore)\b|^(it|test|describe)\S*\.(skip|fixme)$|^x(it|test|describe)\b"
)
ONLY = re.compile(r"^[\w.]+\.only\b|^f(it|describe|context)\b|^\W*(only|focus)\b")


def language_of(path: str) -> Language | None:
    """None for a file in which no runner looks for tests."""
    return next((each for each in LANGUAGES if each.files.search(path)), None)
