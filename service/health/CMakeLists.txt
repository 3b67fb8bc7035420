gridgate_folder(
  USES gridgate::service::control gridgate::service::staging gridgate::service::views
  PRIVATE gridgate::service::notify)
