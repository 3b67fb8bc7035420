gridgate_folder(
  USES gridgate::service::reservations gridgate::transfer
  PRIVATE gridgate::service::notify)
