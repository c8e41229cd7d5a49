# The runtime for --executor lithops on AWS Lambda. README.md has the commands that build it.
ARG PYTHON
FROM python:${PYTHON}-slim

COPY pyproject.toml README.md LICENSE constraints.txt /source/
COPY nlp /source/nlp
COPY pipeline /source/pipeline
COPY models /source/models
COPY data /source/data
RUN pip install --no-cache-dir --constraint /source/constraints.txt awslambdaric '/source[lithops]' && rm -r /source

# Lithops puts its handler in the build's folder under this name.
WORKDIR /handler
COPY lithops_lambda.zip .
RUN python -m zipfile -e lithops_lambda.zip . && rm lithops_lambda.zip

# Only /tmp can be written, so each cold start compiles the kernels again.
ENV NUMBA_CACHE_DIR=/tmp/numba
ENTRYPOINT ["python", "-m", "awslambdaric"]
CMD ["entry_point.lambda_handler"]
