gridgate_folder(USES gridgate::backends)
