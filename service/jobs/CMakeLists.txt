gridgate_folder(USES gridgate::service::store gridgate::jsdl)
