import textwrap

import pytest

from pipeline.tally import Tally
from tests.pipeline.readers.builders import read, saved

GUIDE = """---
title: Draft layout
---
# Heat pumps

The **outdoor unit** needs a [service valve](https://parts.example/valve-kit "valve kit") and ![a fan](img/fan.png).
Set `mode` first.

```python
if pump_state < 3: start_pump()
```

    indented code

- one item
- <b>another</b> item &amp; more

| Part | Price |
|---|---|
| filter | 4 |

<!-- old note -->
[spare link]: https://parts.example/spares
"""
SEEN = "Heat pumps\nThe outdoor unit needs a service valve and .\nSet mode first.\none item\nanother item & more"


@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_markdown_gives_what_a_reader_sees_less_its_code(tmp_path, line_end, encoding):
    tally = Tally()
    path = saved(tmp_path, "guide.MD", GUIDE.replace("\n", line_end).encode(encoding))
    assert read(path, tally) == [(None, f"{SEEN}\nPart\nPrice\nfilter 4")]
    assert tally.drops == {"blocks": {"code in a document": 2}}


def test_wrapped_markdown_is_joined(tmp_path):
    paragraph = " ".join(["The old harbour crane lifted a steel beam onto the deck of the cargo ship."] * 4)
    assert read(saved(tmp_path, "a.md", textwrap.fill(paragraph, 60))) == [(None, paragraph)]


RST = """.. _install:

Use the :ref:`outdoor unit <unit-page>` and a `service valve <https://parts.example/>`_. Then run::

    python -m pip install pump

    pump start

.. note:: Wear ``thick`` gloves.

   .. code-block:: shell
      :linenos:

      pump stop

   The pipes are hot.

>>> pump.state
3

The end.
"""


@pytest.mark.parametrize("line_end", ["\n", " \r\n"])
def test_restructured_text_gives_its_prose(tmp_path, line_end):
    tally = Tally()
    [(_, text)] = read(saved(tmp_path, "guide.rst", RST.replace("\n", line_end)), tally)
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    assert lines == [
        "Use the outdoor unit and a service valve. Then run:",
        "Wear thick gloves.",
        "The pipes are hot.",
        "The end.",
    ]
    assert tally.drops == {"blocks": {"code in a document": 3}}
