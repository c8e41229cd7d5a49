"""The plain functions that do each task's work. None of them knows Luigi."""
