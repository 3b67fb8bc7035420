gridgate_folder(USES gridgate::model gridgate::xml)
