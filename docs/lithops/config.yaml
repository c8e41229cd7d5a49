# For --lithops-config. Put in your own role, region and bucket. Credentials come from the usual AWS settings.
lithops:
  backend: aws_lambda
  storage: aws_s3
  include_modules: null  # The runtime has phrasemill installed.

aws:
  region: us-east-1  # Where Common Crawl's bucket is.

aws_lambda:
  execution_role: arn:aws:iam::000000000000:role/phrasemill  # It must read the sources, and read and write --cache.
  runtime: phrasemill
  runtime_memory: 2048
  runtime_timeout: 600
  ephemeral_storage: 2048

aws_s3:
  storage_bucket: your-bucket
