from likeline.text.words import listed, plural


def test_a_count_takes_the_plural_unless_it_is_one():
    assert [plural(count, "row") for count in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
    assert plural(2, "maximum", "maxima") == "2 maxima"


def test_a_list_joins_its_last_item_with_a_word():
    assert [listed("abc"[:count]) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed(iter("ab"), "or") == "a or b"
