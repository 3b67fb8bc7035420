// Errors as SOAP faults.
#pragma once

#include "model/info.h"
#include "protocol/namespaces.h"
#include "xml/writer.h"

namespace gridgate::protocol {

// Writes a fault called `name`: soap:Fault, or the Fault of one identifier in a list.
// `job` is the activity that it is about, if any; a WrongState fault carries its status.
void writeFault(xml::Writer& out, std::string_view name, const Error& error, const Dialect& dialect,
                const JobInfo* job = nullptr);

}  // namespace gridgate::protocol
