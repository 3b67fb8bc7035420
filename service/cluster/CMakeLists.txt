gridgate_folder(USES gridgate::service::records)
