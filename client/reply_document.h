// A reply as --json and --xml print it.
#pragma once

#include "model/json.h"
#include "protocol/record_xml.h"

namespace gridgate::client {

enum class ListFormat { Table, Json, Xml };

template <Record Reply>
std::string documentOf(const Reply& reply, ListFormat format, std::string_view operation, std::string_view uri) {
    if (format == ListFormat::Json) return Json::parse(toJsonText(reply)).dump(2) + "\n";
    xml::Writer out(xml::Layout::Indented);
    protocol::writeMembers(out.open(fmt::format("{}Response", operation)).attribute("xmlns", uri), reply);
    return out.finish() + "\n";
}

}  // namespace gridgate::client
