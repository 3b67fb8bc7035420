gridgate_folder(
  USES gridgate::service::health
  PRIVATE gridgate::protocol)
