gridgate_folder(USES gridgate::service::auth gridgate::service::control gridgate::service::delegation gridgate::service::views)
