#include "xml/xerces.h"

#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/util/TransService.hpp>
#include <xercesc/util/XMLUTF8Transcoder.hpp>

#include "model/text.h"

namespace gridgate::xml {

using xercesc::XMLUni;

namespace {

// Xerces decodes ahead of the line that it reports.
Problem problemOfEncoding(std::string_view bytes) {
    const std::vector<std::string_view> lines = split(bytes, "\n");
    const auto bad = std::ranges::find_if(lines, [](std::string_view line) { return wellFormed(line) != line; });
    return {
        R"(this is not UTF-8; save it as that, or name its encoding, as in <?xml version="1.0" encoding="ISO-8859-1"?>)",
        "", static_cast<int>(bad - lines.begin()) + 1};
}

}  // namespace

void startXerces() {
    [[maybe_unused]] static const bool started = (xercesc::XMLPlatformUtils::Initialize(), true);
}

std::string toUtf8(const XMLCh* text, size_t length) {
    if (std::all_of(text, text + length, [](XMLCh c) { return c < 0x80; })) return {text, text + length};
    thread_local xercesc::XMLUTF8Transcoder transcoder(XMLUni::fgUTF8EncodingString, 4096);
    const xercesc::TranscodeToStr utf8(text, length, &transcoder);
    return {reinterpret_cast<const char*>(utf8.str()), utf8.length()};
}

std::string toUtf8(const XMLCh* text) {
    return toUtf8(text, xercesc::XMLString::stringLen(text));
}

Problem problemFrom(const xercesc::SAXParseException& exception) {
    return {excerpt(toUtf8(exception.getMessage()), 400), "", static_cast<int>(exception.getLineNumber())};
}

ClosedParser::ClosedParser(xercesc::XMLGrammarPool* grammars)
    : SAX2XMLReaderImpl(xercesc::XMLPlatformUtils::fgMemoryManager, grammars) {
    SAX2XMLReaderImpl::setDTDHandler(&ignored_);  // without one, doctypeDecl() is never called
    SAX2XMLReaderImpl::setFeature(XMLUni::fgXercesDisableDefaultEntityResolution, true);
    SAX2XMLReaderImpl::setFeature(XMLUni::fgXercesLoadExternalDTD, false);
    SAX2XMLReaderImpl::setFeature(XMLUni::fgXercesLoadSchema, false);
    SAX2XMLReaderImpl::setFeature(XMLUni::fgXercesSchema, grammars != nullptr);
    SAX2XMLReaderImpl::setFeature(XMLUni::fgSAX2CoreValidation, grammars != nullptr);
}

void ClosedParser::parseBytes(std::string_view bytes, const std::string& encoding) {
    if (trim(bytes).empty()) fail(ErrorKind::Malformed, "malformed XML: the document is empty");
    xercesc::MemBufInputSource source(reinterpret_cast<const XMLByte*>(bytes.data()), bytes.size(), "document");
    source.setCopyBufToStream(false);
    // An editor that saves as UTF-16 leaves the declaration as it was.
    if (bytes.starts_with("\xFF\xFE") && bytes.find('\0') != 2) source.setEncoding(u"UTF-16LE");
    if (bytes.starts_with("\xFE\xFF")) source.setEncoding(u"UTF-16BE");
    if (!encoding.empty()) source.setEncoding(std::u16string(encoding.begin(), encoding.end()).c_str());
    try {
        parse(source);
    } catch (const xercesc::SAXParseException& exception) {
        Problem problem = problemFrom(exception);
        if (contains(problem.message, "-byte sequence")) problem = problemOfEncoding(bytes);
        problem.message.insert(0, "malformed XML: ");
        throw Error(ErrorKind::Malformed, problem);
    } catch (const xercesc::XMLException& exception) {
        fail(ErrorKind::Malformed, "malformed XML: {}", toUtf8(exception.getMessage()));
    }
}

void ClosedParser::doctypeDecl(const xercesc::DTDElementDecl&, const XMLCh*, const XMLCh*, bool, bool) {
    fail(ErrorKind::Invalid, "a DOCTYPE is not allowed; remove it");
}

}  // namespace gridgate::xml
