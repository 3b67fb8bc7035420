// JSDL and ARDL as text inside a message. This header is not installed.
//
// gSOAP does not keep an embedded document as it was: it rewrites character references and white space. These functions
// only find where elements begin and end, and leave it to the service to say whether a document is well-formed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridgate::bes {

// The root element of a document, ready to go into an envelope's first line. What came before it is replaced by as many
// line breaks as it had, so that the lines in a fault are those of the document.
//
// Throws ArgumentError unless the document is one whole element in UTF-8, without a DOCTYPE. So a document that a
// broker passes on for someone else cannot add anything to the envelope around it.
std::string embeddable(std::string_view document);

// For each Response in a reply to GetActivityDocuments, its JobDefinition as a JSDL document, or empty if it has none.
std::vector<std::string> jobDefinitionsIn(std::string_view envelope);

}  // namespace gridgate::bes
