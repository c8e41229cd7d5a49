import copyreg
import json
import textwrap
from types import TracebackType

import pytest
from tblib import pickling_support

from pipeline.errors import DamagedFile
from pipeline.readers.context import Damage
from pipeline.tally import Tally
from tests.pipeline.readers.builders import read, saved
from tests.pipeline.readers.documents.builders import text_of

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
    assert read(path, tally) == [(None, f"{SEEN}\nPart\nPrice\nfilter\t4")]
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


WRAPPED = "The feed pump lifts the water from the well to the tank, and it must be\ndrained before a [frost][f] comes."


@pytest.mark.parametrize("front", ['+++\ntitle = "Draft"\n+++', "---\n# notes\ntitle: Draft\n..."])
def test_front_matter_link_definitions_and_footnote_marks_are_not_prose(tmp_path, front):
    links = "[f]: https://weather.example/a-long-address/of/the/frost-warnings/page\n[g]: /spare-parts\n"
    text = text_of(tmp_path, "a.md", f"{front}\n\n{WRAPPED}[^1]\n\n{links}\n[^1]: In May.\n")
    assert text == WRAPPED.replace("\n", " ").replace("[frost][f]", "frost") + "\nIn May."


SPHINX = """Pumps
=====

.. A comment
   of two lines.

.. py:function:: start(pump, speed=3)
   :noindex:

   Call :py:func:`~pump.motor.start` on the *feed*
   pump [#]_, as :ref:`the
   guide <guide>` says.

   :param speed: The shaft speed.

valve
   A brass tap.
"""


def test_the_source_that_sphinx_publishes_gives_its_prose(tmp_path):
    assert text_of(tmp_path, "pumps.rst.txt", SPHINX).split("\n") == [
        "Pumps",
        "Call start on the feed pump, as the guide says.",
        "- The shaft speed.",
        "valve",
        "A brass tap.",
    ]


LATEX = r"""% A draft
\documentclass{report}\newcommand{\x}{preamble}
\begin{document}
\section{Feed pumps}\label{sec:pumps}
The \emph{feed
pump} in the caf\'e needs {\tt grease}~\cite[p.~3]{key} at $x^2$ bar. % check this
\input{secret}\begin{verbatim}
rm -rf {
\end{verbatim}
\begin{tabular}{ll} heat pump & \textbf{mains power} \\ stove & wood \end{tabular}
\end{document}
"""


def test_latex_gives_its_prose_and_reads_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(saved(tmp_path, "secret.tex", "Secret").parent)
    assert text_of(tmp_path, "a.tex", LATEX).split("\n") == [
        "Feed pumps",
        "The feed pump in the café needs grease at … bar.",
        "heat pump\tmains power",
        "stove\twood",
    ]


@pytest.mark.parametrize("with_tracebacks", [False, True])
def test_latex_of_endless_groups_is_refused(tmp_path, monkeypatch, with_tracebacks):
    if with_tracebacks:  # Lithops has exceptions pickled this way.
        monkeypatch.setitem(copyreg.dispatch_table, TracebackType, pickling_support.pickle_traceback)
        for kind in Damage, RecursionError:
            monkeypatch.setitem(copyreg.dispatch_table, kind, pickling_support.pickle_exception)
    with pytest.raises(DamagedFile, match="nested too deeply"):
        read(saved(tmp_path, "a.tex", "{" * 5000))


def test_a_notebook_gives_its_text_cells(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ["# Pumps\n", "The **feed** pump costs $5 or $6 at $\\alpha$."]},
        {"cell_type": "code", "source": "start()", "outputs": [{"text": "Started"}]},
        {"cell_type": "markdown", "source": "Done."},
    ]
    text = text_of(tmp_path, "a.ipynb", json.dumps({"metadata": {}, "cells": cells}))
    assert text == "Pumps\nThe feed pump costs $5 or $6 at ….\nDone."


def test_a_notebook_leaves_a_mark_for_each_kind_of_formula(tmp_path):
    source = "Flow $$q$$ rate \\begin{align*}a\\\\\nb\\end{align*} is $ v_1 $ or \\\\(w\\\\), at 5 $ or 6 $."
    source += "\n```\n$$\n```\nA $$z$$"
    text = text_of(tmp_path, "a.ipynb", json.dumps({"cells": [{"cell_type": "markdown", "source": source}]}))
    assert text == "Flow … rate … is … or …, at 5 $ or 6 $.\nA …"


def test_wikiextractor_gives_a_page_for_each_article(tmp_path):
    article = (
        '<doc id="{0}" url="https://wiki.example/?curid={0}" title="Pump">\nPump\n\nA &lt;br&gt;R&amp;D.\n</doc>\n'
    )
    content = article.format(1) + article.format(2)
    assert read(saved(tmp_path, "wiki_00", content)) == [
        (f"https://wiki.example/?curid={number}", "Pump\n\nA R&D.") for number in (1, 2)
    ]
    with pytest.raises(DamagedFile, match="ends inside article 2"):
        read(saved(tmp_path, "wiki_00", content[:-9]))
