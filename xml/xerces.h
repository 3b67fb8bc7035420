// What the parser and the validator share of Xerces. Private to this folder.
#pragma once

#include <xercesc/parsers/SAX2XMLReaderImpl.hpp>
#include <xercesc/sax/SAXParseException.hpp>
#include <xercesc/sax2/DefaultHandler.hpp>

#include <string>

#include "model/error.h"

namespace gridgate::xml {

// Starts the library, once. Call it before making any Xerces object.
void startXerces();

std::string toUtf8(const XMLCh* text, size_t length);
std::string toUtf8(const XMLCh* text);

Problem problemFrom(const xercesc::SAXParseException& exception);

// A SAX parser that refuses a DOCTYPE and opens no file or address. For one thread.
class ClosedParser : public xercesc::SAX2XMLReaderImpl {
public:
    explicit ClosedParser(xercesc::XMLGrammarPool* grammars = nullptr);

    // Throws Error if the bytes are not XML.
    void parseBytes(std::string_view bytes, const std::string& encoding = {});

    void doctypeDecl(const xercesc::DTDElementDecl&, const XMLCh*, const XMLCh*, bool, bool) override;

private:
    xercesc::DefaultHandler ignored_;
};

}  // namespace gridgate::xml
