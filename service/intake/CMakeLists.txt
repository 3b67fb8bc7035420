gridgate_folder(
  USES gridgate::service::views gridgate::transfer
  PRIVATE gridgate::service::notify)
