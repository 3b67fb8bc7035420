find_package(LibArchive REQUIRED)

# The parts are private, so that a front end which uses the API cannot reach them.
gridgate_folder(
  USES gridgate::service::records gridgate::jsdl
  PRIVATE gridgate::service::auth gridgate::service::browse gridgate::service::feeds gridgate::service::intake gridgate::service::people gridgate::service::reservations
    gridgate::protocol LibArchive::LibArchive)
