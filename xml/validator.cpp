#include "xml/validator.h"

#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/framework/XMLGrammarPoolImpl.hpp>
#include <xercesc/sax/Locator.hpp>
#include <xercesc/sax2/DefaultHandler.hpp>

#include <mutex>

#include "model/text.h"
#include "wsdl/files.h"
#include "xml/xerces.h"

namespace gridgate::xml {
namespace {

// Xerces quotes whole content models, which help nobody who is mending a document.
Problem reworded(Problem problem) {
    const std::string original = problem.message;
    const std::vector<std::string_view> quoted = split(original, "'");
    if (quoted.size() > 1 && contains(original, "is not allowed for content model")) {
        problem.element = split(quoted[1], ":").back();
        problem.message = fmt::format("the schema does not allow {} in this place; check its spelling and the order",
                                      problem.element);
    } else if (quoted.size() > 1 && original.starts_with("no declaration found for element")) {
        problem.message = fmt::format("the schemas have no element {} in that namespace", quoted[1]);
    } else if (original.starts_with("missing elements in content model") || original.starts_with("empty content")) {
        problem.message = "the element that ends here lacks a child that the schema requires";
    }
    return problem;
}

class SchemaHandler : public xercesc::DefaultHandler {
public:
    std::vector<Problem> problems;

    void error(const xercesc::SAXParseException& exception) override {
        Problem problem = reworded(problemFrom(exception));
        if (contains(problem.message, "/2000/xmlns/")) return;  // said of declarations on an unknown element
        // Xerces checks children when their parent ends. The one to blame starts the last run of that name.
        std::string_view previous;
        for (const auto& [name, line] : childrenOfOpen_.back()) {
            if (name == problem.element && name != previous) problem.line = line;
            previous = name;
        }
        problems.push_back(problem);
    }

    void setDocumentLocator(const xercesc::Locator* locator) override { locator_ = locator; }

    void startElement(const XMLCh*, const XMLCh* name, const XMLCh*, const xercesc::Attributes&) override {
        childrenOfOpen_.back().emplace_back(toUtf8(name), locator_->getLineNumber());
        childrenOfOpen_.emplace_back();
    }

    void endElement(const XMLCh*, const XMLCh*, const XMLCh*) override { childrenOfOpen_.pop_back(); }

    xercesc::InputSource* resolveEntity(const XMLCh*, const XMLCh* systemId) override {
        const std::string name = toUtf8(systemId);
        const std::string_view text = wsdl::files().at(name);
        return new xercesc::MemBufInputSource(reinterpret_cast<const XMLByte*>(text.data()), text.size(), name.c_str());
    }

private:
    const xercesc::Locator* locator_ = nullptr;
    std::vector<std::vector<std::pair<std::string, int>>> childrenOfOpen_{1};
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
    parser.setContentHandler(&handler);
    parser.parseBytes(bytes);
    return handler.problems;
}

}  // namespace gridgate::xml
