gridgate_folder(USES gridgate::service::folders)
