from actors.base.wording import some_of


def test_a_list_within_the_limit_is_whole():
    assert some_of([], 2) == ""
    assert some_of(["a", "b"], 2) == "a, b"


def test_names_beyond_the_limit_are_counted():
    assert some_of(["a", "b", "c"], 2) == "a, b and 1 more"
    assert some_of(["a"] * 1_002, 2) == "a, a and 1,000 more"


def test_a_list_may_take_a_line_for_each_name():
    assert some_of(["a", "b", "c"], 2, "\n", "\n") == "a\nb\nand 1 more"
