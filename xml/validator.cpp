#include "xml/validator.h"

#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/framework/XMLGrammarPoolImpl.hpp>
#include <xercesc/sax2/DefaultHandler.hpp>

#include <mutex>

#include "model/text.h"
#include "wsdl/files.h"
#include "xml/xerces.h"

namespace gridgate::xml {
namespace {

// Xerces quotes whole content models, which help nobody who is mending a document.
std::string reworded(const std::string& message) {
    const std::vector<std::string_view> parts = split(message, "'");
    if (parts.size() > 1 && contains(message, "is not allowed for content model")) {
        return fmt::format("the schema does not allow {} in this place; check its spelling and the order", parts[1]);
    }
    if (message.starts_with("missing elements in content model") || message.starts_with("empty content is not valid")) {
        return "the element that ends here lacks a child that the schema requires";
    }
    return message;
}

class SchemaHandler : public xercesc::DefaultHandler {
public:
    std::vector<Problem> problems;

    void error(const xercesc::SAXParseException& exception) override {
        problems.push_back(problemFrom(exception));
        problems.back().message = reworded(problems.back().message);
    }

    xercesc::InputSource* resolveEntity(const XMLCh*, const XMLCh* systemId) override {
        const std::string name = toUtf8(systemId);
        const std::string_view text = wsdl::file(name);
        return new xercesc::MemBufInputSource(reinterpret_cast<const XMLByte*>(text.data()), text.size(), name.c_str());
    }
};

class Grammars : public xercesc::XMLGrammarPoolImpl {
public:
    Grammars() {
        SchemaHandler handler;
        ClosedParser parser(this);
        parser.setFeature(xercesc::XMLUni::fgXercesSchemaFullChecking, true);
        parser.setEntityResolver(&handler);
        parser.setErrorHandler(&handler);
        const std::unique_ptr<xercesc::InputSource> source(handler.resolveEntity(nullptr, u"documents.xsd"));
        parser.loadGrammar(*source, xercesc::Grammar::SchemaGrammarType, true);
        if (!handler.problems.empty()) throw std::logic_error("built-in schema: " + describe(handler.problems[0]));
    }
};

}  // namespace

std::vector<Problem> schemaProblems(std::string_view bytes) {
    startXerces();
    static Grammars grammars;
    static std::mutex mutex;  // Xerces builds content models on first use, without a lock
    const std::lock_guard lock(mutex);
    SchemaHandler handler;
    ClosedParser parser(&grammars);
    parser.setFeature(xercesc::XMLUni::fgXercesUseCachedGrammarInParse, true);
    parser.setErrorHandler(&handler);
    parser.parseBytes(bytes);
    return handler.problems;
}

}  // namespace gridgate::xml
