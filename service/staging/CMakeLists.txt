gridgate_folder(USES gridgate::service::delegation gridgate::transfer)
