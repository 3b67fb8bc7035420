gridgate_folder(USES gridgate::service::cluster gridgate::service::jobs)
