"""A job as a function. It runs in this process, in a temporary folder unless `out` or `cache` name others."""

import difflib
import inspect
import tempfile
from collections.abc import Callable
from typing import Any

from pipeline.jobs.base import MAIN_TASK, Job, job_class
from pipeline.plan.sizes import usable_cores

from . import frames, inputs, work
from .messages import naming_keywords, with_keywords
from .result import Lines, Result

OWN_KEYWORDS = {
    "out": "A folder to write the results to. Without it, no file is left",
    "cache": "A folder in which to keep the work of every stage for later calls",
    "workers": "How many threads to use at most. One for each core if not given",
}
DATA = """`data` is a pandas or Polars frame, an Arrow table, a Hugging Face dataset, texts, or paths.
A string that names a file or an address is read as one, so give text that you do not trust as `texts=`."""


def function_for(task: str, name: str) -> Callable[..., Any]:
    job = job_class(task)
    signature = _signature(job)

    def function(*arguments: Any, **keywords: Any) -> Any:
        for unknown in keywords.keys() - signature.parameters.keys():
            guesses = difflib.get_close_matches(unknown, signature.parameters, 1)
            raise TypeError(f"{name}() has no keyword {unknown!r}." + "".join(f" Did you mean {g!r}?" for g in guesses))
        given = dict(signature.bind(*arguments, **keywords).arguments)
        with tempfile.TemporaryDirectory(prefix="phrasemill-") as scratch, naming_keywords(scratch):
            return _run(job, name, given, scratch)

    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "phrasemill", _help(job)
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _run(job_type: type[Job], name: str, given: dict[str, Any], scratch: str) -> Any:
    inputs.check_given(given)
    data, texts = given.pop("data", None), given.pop("texts", None)
    values = {"workers": usable_cores()} | {key: value for key, value in given.items() if value is not None}
    if isinstance(data, Result):  # The run to explain.
        values |= {"out": data}
    elif data is not None or texts is not None:
        values |= inputs.as_source(data, texts, values, scratch)
    earlier = [each for each in values.values() if isinstance(each, Result)]
    converters = [frames.converter(data), *(each.convert for each in earlier)]
    values |= {key: each.on_disk(f"{scratch}/{key}") for key, each in values.items() if isinstance(each, Result)}
    is_kept = "out" in values
    if "cache" not in job_type.inputs:
        values.setdefault("cache", f"{scratch}/cache")
    job = job_type(**values)
    if job.files() and not is_kept:
        values["out"] = f"{scratch}/out"
    if "table" in values or any(scratch in str(each) for each in job.given().values()):
        settings = (f"{key}={value!r}" for key, value in job.given().items() if key not in job.inputs)
        values["call"] = f"phrasemill.{name}({', '.join(['...', *settings])})"
    job = job_type(**values, is_cache_temporary="cache" not in given)
    for result in earlier:
        work.restore(result.work, job.cache)
    plan = job.run_here()
    if not job.files():
        return Lines("\n".join(job.outcome(plan)).strip("\n"))
    result = Result(job.out, next(filter(None, converters), None), in_memory=not is_kept)
    if job.name == MAIN_TASK and "cache" not in given:
        result.work = work.read(job.cache)
    return result


def _signature(job: type[Job]) -> inspect.Signature:
    first = ["data" if name == "source" else name for name in job.inputs]
    defaults = {name: flag.default for name, flag in job.flags().items()} | dict.fromkeys(OWN_KEYWORDS)
    defaults |= {"texts": None} if "data" in first else {}
    by_position = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in first]
    by_keyword = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in defaults.items()
        if name not in first
    ]
    return inspect.Signature([*by_position, *by_keyword])


def _help(job: type[Job]) -> str:
    meanings = {name: flag.help for name, flag in job.flags().items()}
    meanings |= {} if "cache" in job.inputs else OWN_KEYWORDS
    listed = "\n".join(f"{name}: {meaning}" for name, meaning in meanings.items())
    paragraphs = [inspect.getdoc(job) or "", *[DATA] * ("source" in job.inputs), listed]
    return with_keywords("\n\n".join(paragraphs))
