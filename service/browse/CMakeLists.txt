gridgate_folder(
  USES gridgate::service::feeds)
