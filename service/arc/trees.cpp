#include "service/arc/trees.h"

#include "xml/writer.h"

namespace gridgate::arc {
namespace {

void write(xml::Writer& out, std::string_view name, const Json& tree) {
    if (tree.is_array()) {
        for (const Json& item : tree) write(out, name, item);
        return;
    }
    out.open(name);
    if (tree.is_string()) out.text(tree.get_ref<const std::string&>());
    if (tree.contains(kAttributes)) {
        for (const auto& each : tree[kAttributes].items()) out.attribute(each.key(), each.value().get<std::string>());
    }
    if (tree.contains(kText)) out.text(tree[kText].get<std::string>());
    for (auto member = tree.begin(); tree.is_object() && member != tree.end(); ++member) {
        if (member.key() != kAttributes && member.key() != kText) write(out, member.key(), *member);
    }
    out.close();
}

void dropAttributes(Json& tree) {
    if (tree.contains(kText)) tree = Json(tree[kText]);
    if (tree.is_object()) tree.erase(kAttributes);
    if (tree.is_structured()) std::ranges::for_each(tree, dropAttributes);
}

}  // namespace

std::string xmlTextOf(std::string_view root, const Json& tree) {
    xml::Writer out(xml::Layout::Indented);
    write(out, root, tree);
    return out.finish() + "\n";
}

std::string jsonTextOf(const Json& tree) {
    Json plain = tree;
    dropAttributes(plain);
    return plain.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json treeOf(const xml::Element& element, const Strings& lists) {
    if (element.children.empty()) return element.text;
    Json tree = Json::object();
    for (const xml::Element& child : element.children) tree[child.name].push_back(treeOf(child, lists));
    for (auto member = tree.begin(); member != tree.end(); ++member) {
        if (member->size() == 1 && !isAmong(member.key(), lists)) *member = Json(member->front());
    }
    return tree;
}

}  // namespace gridgate::arc
