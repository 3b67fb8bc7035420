gridgate_folder(
  USES gridgate::service::api gridgate::service::http
  PRIVATE gridgate::forms)
