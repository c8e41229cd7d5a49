"""The parts of a job's results: top rows, their evidence, run.json and the summary."""
