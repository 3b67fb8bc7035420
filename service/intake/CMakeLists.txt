gridgate_folder(
  USES gridgate::service::delegation gridgate::service::reservations gridgate::transfer
  PRIVATE gridgate::service::notify)
