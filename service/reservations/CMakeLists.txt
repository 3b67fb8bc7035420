gridgate_folder(
  USES gridgate::service::control gridgate::service::views
  PRIVATE gridgate::ardl)
