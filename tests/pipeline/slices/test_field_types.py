"""Numbers and dates as people write them, and what a whole column settles."""

from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.slices.field_types import Column, as_dates, typed
from pipeline.store.columns import strings

MARCH_4 = datetime(2020, 3, 4)


def column(texts, files=None, semicolons=False, order=""):
    files = np.array(files or [0] * len(texts), np.int32)
    return Column("f", strings(texts), files, ["a.csv", "b.csv"], np.full(len(texts), semicolons), order)


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["2", "10", "", "N/A", "-3"], [2, 10, None, None, -3]),
        (["1,200", "95"], [1200, 95]),
        (["1.200", "0.5"], [1.2, 0.5]),
        (["1.200", "0,5", "1 000 000"], [1200, 0.5, 1_000_000]),
        (
            ["$1,234.50", "(12)", "−7", "-€3", "15 %", "1.5E+3", "1'000", "12,34,567"],
            [1234.5, -12, -7, -3, 15, 1500, 1000, 1234567],
        ),
        (["9007199254740993"], [9007199254740993]),
        (["Yes", "no", "TRUE", ""], [True, False, True, None]),
        (["2020-03-04", "null"], [MARCH_4, None]),
        (["", ""], [None, None]),
    ],
)
def test_a_column_has_the_type_that_all_its_values_show(texts, values):
    assert typed(column(texts)).values.to_pylist() == values


@pytest.mark.parametrize(
    "texts",
    [["02134", "90210"], ["3", "five"], ["1.2.10"], ["May", "June"], ["None", "Some"], ["1,5", "2.5"], ["2020-03"]],
)
def test_codes_versions_and_words_stay_text(texts):
    assert typed(column(texts)).values.to_pylist() == texts


def test_a_mark_that_may_part_thousands_is_refused_in_a_file_with_semicolons():
    with pytest.raises(
        UserError, match=r"a\.csv has '1\.200' as 'f', in which the mark may part thousands or decimals"
    ):
        typed(column(["95", "1.200"], semicolons=True))


@pytest.mark.parametrize(
    "text",
    [
        *("2020-03-04", "2020/3/4", "20200304", "04.03.2020", "4 March 2020", "March 4th, 2020", "04-Mar-20"),
        *("Wed, 04 Mar 2020 00:00:00 -0800", "Wed Mar 04 00:00:00 +0000 2020", "2020-03-04T00:00:00.000Z"),
        *("Mar 4, 2020 at 12:00 AM", "2020-03-04 00:00:00 UTC", "1583280000", "1583280000000", "43894"),
    ],
)
def test_a_date_is_read_however_it_is_written(text):
    assert as_dates(column([text])).values.to_pylist() == [MARCH_4]


def test_a_date_that_could_be_either_is_settled_by_its_file_or_a_flag_or_else_refused():
    both = as_dates(column(["03/04/2020", "03/25/2020", "04/03/20 1:30 pm", "25/03/20"], files=[0, 0, 1, 1]))
    assert both.values.to_pylist()[::2] == [MARCH_4, datetime(2020, 3, 4, 13, 30)]
    assert as_dates(column(["4/3/2020"], order="dmy")).values.to_pylist() == [MARCH_4]
    assert as_dates(column(["3/3/2020"])).values.to_pylist() == [datetime(2020, 3, 3)]
    with pytest.raises(UserError, match=r"b\.csv has '03/04/2020' as 'f', which is ambiguous.*--date-order"):
        as_dates(column(["03/25/2020", "03/04/2020"], files=[0, 1]))
    with pytest.raises(UserError, match=r"'03/25/2020' as 'f', month first, but also '25/03/2020'"):
        as_dates(column(["03/25/2020", "25/03/2020"]))


def test_what_is_no_date_is_missing_and_counted():
    values, odd, unread = as_dates(column(["last week", "", "2020-02-30", "4 March", "March 2020"]))
    assert (values.to_pylist(), odd, unread) == ([None] * 4 + [datetime(2020, 3, 1)], "last week", 3)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_comes_back_from_any_locale(cents, marks):
    texts = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert typed(column(texts)).values.to_pylist() == [amount / 100 for amount in cents]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.text("0123456789 .,:/-+()$eTZMarp²٣", max_size=22), max_size=3))
def test_no_text_makes_typing_crash(texts):
    for read in typed, as_dates:
        try:
            assert len(read(column(texts)).values) == len(texts)
        except UserError as error:
            assert "a.csv has" in str(error)
