gridgate_folder(USES gridgate::service::control)
