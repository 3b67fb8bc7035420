gridgate_folder(USES gridgate::ardl gridgate::jsdl)
