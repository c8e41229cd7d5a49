# The runtime for --executor lithops on AWS Lambda. From the root of the checkout:
#   lithops runtime build -b aws_lambda -f docs/lithops/Dockerfile phrasemill
# The versions of Python, Lithops and phrasemill must be those of the machine that starts the run.
ARG PYTHON=3.12
FROM python:${PYTHON}-slim

COPY pyproject.toml README.md LICENSE /source/
COPY nlp /source/nlp
COPY pipeline /source/pipeline
COPY models /source/models
COPY data /source/data
RUN pip install --no-cache-dir awslambdaric '/source[lithops]' && rm -r /source

# Lithops puts its handler in the build's folder under this name.
WORKDIR /handler
COPY lithops_lambda.zip .
RUN python -m zipfile -e lithops_lambda.zip . && rm lithops_lambda.zip

# Only /tmp can be written, so each cold start compiles the kernels again.
ENV NUMBA_CACHE_DIR=/tmp/numba
ENTRYPOINT ["python", "-m", "awslambdaric"]
CMD ["entry_point.lambda_handler"]
