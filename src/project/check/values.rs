//! Values that break the rules of their class or enum.

use std::{path::Path, sync::Arc};

use super::{Fix, MAX_SUGGESTIONS, Problem, ProblemCode, name_suggestion::find_closest_name};
use crate::{
    formats::{Content, parent_directory},
    model::{Properties, TypedValue, Value, ValueKind},
    project::{Config, Enum, FilePart, MemberRule, PropertyOwner, Usage, list_property_owners},
};

/// A class's name, and the kind of owner that has it.
type ClassKey<'a> = (&'a str, Usage);

struct ValueChecker<'a> {
    path: &'a Path,
    directory: &'a Arc<Path>,
    config: &'a Config,
    owner: &'a PropertyOwner<'a>,
    problems: &'a mut Vec<Problem>,
}

pub fn check_values(path: &Path, content: &Content, config: &Config) -> Vec<Problem> {
    let (mut problems, directory) = (Vec::new(), &Arc::from(parent_directory(path)));
    if config.types.is_empty() && config.settings().rules.is_empty() {
        return problems;
    }
    for owner in &list_property_owners(content) {
        let mut checker = ValueChecker { path, directory, config, owner, problems: &mut problems };
        checker.check_members("", (owner.class, owner.usage), owner.properties);
        // Tiles and templates may omit a value that the objects created from them set.
        if !matches!((owner.part, content), (FilePart::Tile(..), _) | (_, Content::Template(_))) {
            checker.check_required("", (owner.class, owner.usage), |name| owner.property_sources().find_explicit(name));
        }
    }
    problems
}

fn is_empty_value(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty(),
        Value::File(file) => file.is_empty(),
        Value::Color(_) | Value::Object(_) | Value::List(_) => *value == Value::empty(value.kind()),
        _ => false,
    }
}

impl ValueChecker<'_> {
    fn report(&mut self, code: ProblemCode, name: &str, description: &str, replacement: Option<Value>) {
        let current = self.owner.properties.get(name).filter(|_| self.owner.object.is_some());
        let fix = current.zip(replacement).map(|(current, value)| Fix::SetProperty {
            name: name.to_owned(),
            label: format!("Set it to {}", value.text(self.directory)),
            value: TypedValue { value, custom_type: current.custom_type.clone() },
        });
        let message = format!("{name:?} of {} {description}", self.owner.describe());
        self.problems.push(Problem::new(self.path, self.owner.part, code, message).with_fix(fix));
    }

    /// Rules are stored by class name, so one may belong to a class of that name with another usage.
    fn is_rule_applicable(&self, (class_name, usage): ClassKey, member: &str) -> bool {
        let types = &self.config.types;
        types.find_class_for_usage(class_name, usage).is_some_and(|class| class.member(member).is_some())
            || types.classes_named(class_name).all(|class| class.member(member).is_none())
    }

    fn check_required<'v>(
        &mut self,
        prefix: &str,
        class: ClassKey,
        find_explicit: impl Fn(&str) -> Option<&'v TypedValue>,
    ) {
        for (name, rule) in self.config.settings().rules.get(class.0).into_iter().flatten() {
            let is_missing = || find_explicit(name).is_none_or(|typed| is_empty_value(&typed.value));
            if !(rule.required && is_missing() && self.is_rule_applicable(class, name)) {
                continue;
            }
            self.report(ProblemCode::BadValue, &format!("{prefix}{name}"), "is required, but has no value", None);
        }
    }

    fn check_members(&mut self, prefix: &str, class_key: ClassKey, members: &Properties) {
        let config = self.config;
        let class = config.types.find_class_for_usage(class_key.0, class_key.1);
        let typed_members = class.map(|class| class.apply_member_types(members, self.directory));
        for (member, typed) in typed_members.as_ref().unwrap_or(members).iter() {
            let name = format!("{prefix}{member}");
            let declared = class.and_then(|class| class.member(member)).map(|member| member.default.value.kind());
            match declared
                .filter(|kind| *kind != typed.value.kind() && config.types.enumeration(&typed.custom_type).is_none())
            {
                Some(kind) => {
                    let description = format!("is of type {}, but its class says {kind}", typed.value.kind());
                    let converted = Value::parse(kind, &typed.value.text(self.directory), self.directory);
                    self.report(
                        ProblemCode::WrongType,
                        &name,
                        &description,
                        converted.filter(|_| kind != ValueKind::Class),
                    );
                }
                None => self.check_value(&name, typed),
            }
            if let Some(rule) = config.settings().rules.get(class_key.0).and_then(|rules| rules.get(member))
                && self.is_rule_applicable(class_key, member)
            {
                self.check_range(&name, &typed.value, *rule);
            }
        }
    }

    fn check_value(&mut self, name: &str, typed: &TypedValue) {
        let types = &self.config.types;
        match (&typed.value, types.enumeration(&typed.custom_type)) {
            (Value::Class(members), _) => {
                let class = (typed.custom_type.as_str(), Usage::Property);
                self.check_members(&format!("{name}."), class, members);
                self.check_required(&format!("{name}."), class, |member| members.get(member));
            }
            (Value::List(items), _) => {
                items.iter().zip(0..).for_each(|(item, index)| self.check_value(&format!("{name}[{index}]"), item))
            }
            (value, Some(enumeration @ Enum { values, .. })) if enumeration.decode_value(value).is_none() => {
                let text = value.text(self.directory);
                let candidates = if self.problems.len() < MAX_SUGGESTIONS { values.as_slice() } else { &[] };
                let suggestion = find_closest_name(&text, candidates.iter().zip(0..))
                    .map(|index| enumeration.encode_value(&[index]).value);
                self.report(
                    ProblemCode::BadValue,
                    name,
                    &format!("is {text:?}, which is not a value of {}", enumeration.name),
                    suggestion,
                );
            }
            _ => {}
        }
    }

    fn check_range(&mut self, name: &str, value: &Value, rule: MemberRule) {
        let number = match value {
            Value::Int(number) => *number as f64,
            Value::Float(number) => *number,
            _ => return,
        };
        let (bound_name, bound, integer_bound) = match (rule.min, rule.max) {
            (Some(min), _) if number < min => ("least", min, min.ceil()),
            (_, Some(max)) if number > max => ("most", max, max.floor()),
            _ => return,
        };
        let replacement =
            if value.kind() == ValueKind::Int { Value::Int(integer_bound as i64) } else { Value::Float(bound) };
        self.report(
            ProblemCode::BadValue,
            name,
            &format!("is {number}, but must be at {bound_name} {bound}"),
            Some(replacement),
        );
    }
}
