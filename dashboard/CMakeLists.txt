gridgate_embedded_folder(*.html *.css *.js)
