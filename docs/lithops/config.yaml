# For --lithops-config. Put in your own role, region and bucket. Credentials come from the usual AWS settings.
lithops:
  backend: aws_lambda
  storage: aws_s3
  include_modules: null  # The runtime has phrasemill installed.

aws:
  region: us-east-1  # Where Common Crawl's bucket is.

aws_lambda:
  execution_role: arn:aws:iam::000000000000:role/phrasemill  # See policy.json.
  runtime: phrasemill
  runtime_memory: 2048
  runtime_timeout: 900
  ephemeral_storage: 4096  # A WARC file of 1 GB fits, with its tables.

aws_s3:
  storage_bucket: my-lithops-bucket
