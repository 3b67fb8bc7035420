find_file(GRIDGATE_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3 or later, for browsers")

gridgate_embedded_folder(*.html *.css *.js ${GRIDGATE_CHART_JS})
