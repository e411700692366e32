//! Renames spawns, types, members and enum values, with every use of them.

use std::{path::Path, sync::Arc};

use crate::{
    formats::{Content, parent_directory},
    model::{TypedValue, Value},
    project::{
        Arrival, ArrivalRule, ChangeError, Config, Enum, Project, Transaction, TransactionBuilder, TypeId, Types,
        Usage,
        index::{
            file_lookup::PathResolver,
            property_owners::{ValueEditor, edit_property_owners},
        },
        links::{exits::list_spawns, link_editing::set_property_value, map_names::MapResolver},
    },
};

/// Something that can be renamed, and that other files refer to by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RenameTarget {
    /// A file or a directory. Its name is its path relative to the project's root.
    File(std::path::PathBuf),
    Spawn {
        map: std::path::PathBuf,
        name: String,
    },
    /// A class, declared or only used, or an enum.
    Type(String),
    Member {
        class: String,
        name: String,
    },
    EnumValue {
        enum_name: String,
        name: String,
    },
}

impl RenameTarget {
    pub fn name(&self, config: &Config) -> String {
        match self {
            Self::File(path) => config.display_path(path),
            Self::Type(name) | Self::Spawn { name, .. } | Self::Member { name, .. } | Self::EnumValue { name, .. } => {
                name.clone()
            }
        }
    }
}

fn replace_if_equal(text: &mut String, from: &str, to: &str) {
    if text == from {
        to.clone_into(text);
    }
}

fn reject_if_exists(exists: bool, description: &str, name: &str) -> Result<(), ChangeError> {
    if exists { Err(ChangeError::Rejected(format!("there is already {description} called {name:?}"))) } else { Ok(()) }
}

/// The class or enum that a rename applies to. Other types may have the same name.
#[derive(Clone, Copy)]
struct TypeScope<'a> {
    types: &'a Types,
    name: &'a str,
    /// `None` for a class that is used but not declared.
    id: Option<TypeId>,
}

impl<'a> TypeScope<'a> {
    /// Without `id`, the first type called `name`.
    fn new(types: &'a Types, name: &'a str, id: Option<TypeId>) -> Self {
        let first_id = || types.class(name).map(|first| first.id).or(types.enumeration(name).map(|first| first.id));
        Self { types, name, id: id.or_else(first_id) }
    }

    fn is_type(&self, name: &str, id: TypeId) -> bool {
        name == self.name && self.id.is_none_or(|expected| expected == id)
    }

    fn is_enum(&self) -> bool {
        self.types.enums.iter().any(|enumeration| self.is_type(&enumeration.name, enumeration.id))
    }

    /// False if `class_name` means another class for an owner of the kind `usage`.
    fn matches_owner(&self, class_name: &str, usage: Usage) -> bool {
        class_name == self.name
            && !class_name.is_empty()
            && !self.is_enum()
            && self.types.find_property_class(class_name, usage).is_none_or(|class| Some(class.id) == self.id)
    }

    fn matches_value(&self, typed: &TypedValue) -> bool {
        match typed.value {
            Value::Class(_) => self.matches_owner(&typed.custom_type, Usage::Property),
            _ => typed.custom_type == self.name && !self.name.is_empty() && (self.id.is_none() || self.is_enum()),
        }
    }
}

impl Project {
    /// Builds the transaction, for a preview. No file changes until it is applied.
    pub fn rename(&self, target: &RenameTarget, to: &str) -> Result<Transaction, ChangeError> {
        self.rename_in_type(target, None, to)
    }

    /// Like `rename`. `type_id` selects among the classes and enums that share a name.
    pub fn rename_in_type(
        &self,
        target: &RenameTarget,
        type_id: Option<TypeId>,
        to: &str,
    ) -> Result<Transaction, ChangeError> {
        let scope = |name| TypeScope::new(&self.config.types, name, type_id);
        let from = target.name(&self.config);
        if to.trim().is_empty() || to == from {
            return Err(ChangeError::Rejected("give it a new name".into()));
        }
        let mut builder = TransactionBuilder::new(self, format!("Rename {from}"));
        match target {
            RenameTarget::File(path) => {
                return self.move_file(path, &crate::formats::to_absolute_path(&self.config.root.join(to)));
            }
            RenameTarget::Spawn { map, name } => self.rename_spawn(&mut builder, map, name, to)?,
            RenameTarget::Type(name) => self.rename_type(&mut builder, scope(name), to)?,
            RenameTarget::Member { class, name } => self.rename_member(&mut builder, scope(class), name, to)?,
            RenameTarget::EnumValue { enum_name, name } => self.rename_enum_value(&mut builder, enum_name, name, to)?,
        }
        builder.build()
    }

    /// Updates each exit's spawn name to the one that `find_new_name` returns for it.
    pub(in crate::project) fn update_spawn_references(
        &self,
        builder: &mut TransactionBuilder,
        find_new_name: impl Fn(&crate::project::Link, &str) -> Option<String> + Sync,
    ) -> Result<(), ChangeError> {
        let path_resolver = PathResolver::new(&self.config.root);
        let map_resolver = MapResolver::new(self, &path_resolver);
        Ok(builder.edit_all_files(|path, content| {
            self.edit_exits(&map_resolver, path, content, |link, exit| {
                if let (Arrival::Named(old), ArrivalRule::Object { property, .. }) =
                    (&link.exit.arrival, &link.exit.rule.arrival)
                    && let Some(name) = find_new_name(link, old).filter(|name| name != old)
                {
                    set_property_value(exit, property, Value::String(name));
                }
            });
        })?)
    }

    fn rename_spawn(
        &self,
        builder: &mut TransactionBuilder,
        map: &Path,
        from: &str,
        to: &str,
    ) -> Result<(), ChangeError> {
        reject_if_exists(
            self.summary(map).is_some_and(|summary| summary.spawns.iter().any(|spawn| spawn.name == to)),
            "a spawn",
            to,
        )?;
        self.replace_spawn_name(builder, map, from, to)
    }

    /// Updates the exits to a spawn that has been renamed only in its map.
    pub fn redirect_exits(&self, map: &Path, from: &str, to: &str) -> Result<Transaction, ChangeError> {
        let mut builder = TransactionBuilder::new(self, format!("Update Exits to {to}"));
        self.replace_spawn_name(&mut builder, map, from, to)?;
        builder.build()
    }

    fn replace_spawn_name(
        &self,
        builder: &mut TransactionBuilder,
        map: &Path,
        from: &str,
        to: &str,
    ) -> Result<(), ChangeError> {
        self.update_spawn_references(builder, |link, name| {
            (link.map.as_deref() == Some(map) && name == from).then(|| to.to_owned())
        })?;
        Ok(builder.edit_files([map.to_owned()], |_, content| {
            let Content::Map(map) = content else { return };
            for spawn in list_spawns(&self.config, map).into_iter().filter(|spawn| spawn.name == from) {
                spawn.location.edit(Arc::make_mut(map), |object| object.name = Some(to.to_owned()));
            }
        })?)
    }

    /// Runs `edit` on every value in the project, class defaults included, and then `edit_config`.
    fn edit_values(
        &self,
        builder: &mut TransactionBuilder,
        edit: impl Fn(&mut TypedValue) + Sync,
        edit_config: impl FnOnce(&mut Types, &mut Config),
    ) -> Result<(), ChangeError> {
        let types = &self.config.types;
        builder.edit_all_files(|path, content| {
            ValueEditor { types, directory: &parent_directory(path).into(), edit: &edit }.edit_content(content)
        })?;
        builder.edit_config(|config| {
            let mut edited = Types::clone(&config.types);
            ValueEditor { types, directory: &config.root.as_path().into(), edit: &edit }.edit_defaults(&mut edited);
            edit_config(&mut edited, config);
            config.set_types(edited);
        })
    }

    fn rename_type(&self, builder: &mut TransactionBuilder, scope: TypeScope, to: &str) -> Result<(), ChangeError> {
        reject_if_exists(self.config.types.names().any(|name| name == to), "a class or enum", to)?;
        let from = scope.name;
        self.edit_values(
            builder,
            |typed| {
                if scope.matches_value(typed) {
                    to.clone_into(&mut typed.custom_type);
                }
            },
            |types, config| {
                let enums = types.enums.iter_mut().map(|enumeration| (&mut enumeration.name, enumeration.id));
                let classes = types.classes.iter_mut().map(|class| (&mut class.name, class.id));
                for (name, _) in enums.chain(classes).filter(|(name, id)| scope.is_type(name, *id)) {
                    to.clone_into(name);
                }
                let settings = config.settings_mut();
                for rule in settings.links.iter_mut().filter(|_| scope.matches_owner(from, Usage::Object)) {
                    replace_if_equal(&mut rule.class, from, to);
                    if let ArrivalRule::Object { class: Some(class), .. } = &mut rule.arrival {
                        replace_if_equal(class, from, to);
                    }
                }
                if types.class(from).is_none()
                    && let Some(rules) = settings.rules.remove(from)
                {
                    settings.rules.insert(to.to_owned(), rules);
                }
            },
        )?;
        builder.edit_all_files(|_, content| {
            edit_property_owners(content, |owner| {
                if scope.matches_owner(owner.explicit_class, owner.usage) {
                    to.clone_into(owner.explicit_class);
                }
            });
        })?;
        Ok(())
    }

    fn rename_member(
        &self,
        builder: &mut TransactionBuilder,
        scope: TypeScope,
        from: &str,
        to: &str,
    ) -> Result<(), ChangeError> {
        let mut classes = self.config.types.classes.iter().filter(|class| scope.is_type(&class.name, class.id));
        reject_if_exists(classes.any(|class| class.member(to).is_some()), "a member", to)?;
        for (path, summary) in self.summaries() {
            let has_both = |owner: &crate::project::PropertyOwner| {
                scope.matches_owner(owner.class, owner.usage)
                    && owner.properties.get(from).and(owner.properties.get(to)).is_some()
            };
            if let Some(owner) = crate::project::list_property_owners(&summary.content).into_iter().find(has_both) {
                reject_if_exists(
                    true,
                    &format!("a property of {} in {}", owner.describe(), self.config.display_path(path)),
                    to,
                )?;
            }
        }
        let rename_nested = |typed: &mut TypedValue| match &mut typed.value {
            Value::Class(members) if scope.matches_owner(&typed.custom_type, Usage::Property) => {
                members.rename(from, to)
            }
            _ => {}
        };
        self.edit_values(builder, rename_nested, |types, config| {
            let classes = types.classes.iter_mut().filter(|class| scope.is_type(&class.name, class.id));
            let members = classes.flat_map(|class| &mut class.members);
            members.for_each(|member| replace_if_equal(&mut member.name, from, to));
            let links =
                config.settings_mut().links.iter_mut().filter(|rule| scope.matches_owner(&rule.class, Usage::Object));
            links.flat_map(|rule| rule.properties_mut()).for_each(|name| replace_if_equal(name, from, to));
        })?;
        Ok(builder.edit_all_files(|_, content| {
            edit_property_owners(content, |owner| {
                if scope.matches_owner(owner.class, owner.usage) {
                    owner.properties.rename(from, to);
                }
            });
        })?)
    }

    fn rename_enum_value(
        &self,
        builder: &mut TransactionBuilder,
        enum_name: &str,
        from: &str,
        to: &str,
    ) -> Result<(), ChangeError> {
        let Some(Enum { values, flags, .. }) = self.config.types.enumeration(enum_name) else {
            return Err(ChangeError::Rejected(format!("there is no enum called {enum_name:?}")));
        };
        reject_if_exists(values.iter().any(|value| value == to), "a value", to)?;
        if *flags && to.contains(',') {
            return Err(ChangeError::Rejected("commas separate flags, so a flag's name cannot hold one".into()));
        }
        let rename_value = |typed: &mut TypedValue| match &mut typed.value {
            Value::String(text) if typed.custom_type == enum_name && *flags => {
                *text = text.split(',').map(|name| if name == from { to } else { name }).collect::<Vec<_>>().join(",");
            }
            Value::String(text) if typed.custom_type == enum_name => replace_if_equal(text, from, to),
            _ => {}
        };
        self.edit_values(builder, rename_value, |types, _| {
            let values = types
                .enums
                .iter_mut()
                .filter(|enumeration| enumeration.name == enum_name)
                .flat_map(|enumeration| &mut enumeration.values);
            values.for_each(|value| replace_if_equal(value, from, to));
        })
    }
}
