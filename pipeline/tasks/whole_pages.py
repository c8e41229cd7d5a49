"""The stages that keep every page whole, in any language: as text, or as HTML."""

from pipeline.plan.stages import Stage

ReadText = Stage("ReadText", "text", "pipeline.tasks.text.reading:read_text")
ReadHtml = Stage("ReadHtml", "html", "pipeline.tasks.text.reading:read_html")
