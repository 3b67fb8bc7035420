gridgate_folder(
  USES gridgate::service::store
  PRIVATE gridgate::transfer CURL::libcurl)
