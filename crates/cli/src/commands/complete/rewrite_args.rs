//! The options of `complete` for the two methods that rewrite.

use bugsmith_complete::{RepairCommand, Rewrite};
use bugsmith_model::{Api, Server};
use bugsmith_pipeline::{CompleteOptions, Error};
use bugsmith_records::Method;

use crate::server_args::{api, key_in};
use crate::values::up_to;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Rewriting")]
pub(super) struct RewriteArgs {
    /// A line is rewritten if its likelihood gap is above this [default: 0.9]
    #[arg(long, value_name = "P", value_parser = up_to::<1>)]
    threshold: Option<f64>,
    /// What rewrite-complete does with that line [default: infill if the server can, else cut]
    #[arg(long, value_enum, value_name = "HOW")]
    rewrite: Option<LineRewrite>,
    /// Infill with this prompt, such as '<fim_prefix>{prefix}<fim_suffix>{suffix}<fim_middle>'
    #[arg(long, value_name = "TEXT", value_parser = template)]
    fill_template: Option<String>,
    /// For complete-rewrite: a shell command that reads a program and prints it repaired [default:
    /// the model repairs]
    #[arg(long, value_name = "COMMAND")]
    repair_command: Option<String>,
    /// The model that scores, infills and repairs [default: --model]
    #[arg(long, value_name = "NAME")]
    rewrite_model: Option<String>,
    /// That model's server [default: --endpoint]
    #[arg(long, value_name = "URL", requires = "rewrite_model")]
    rewrite_endpoint: Option<String>,
    /// How that model is asked for repairs [default: --api]
    #[arg(long, value_name = "API", requires = "rewrite_model", value_parser = api())]
    rewrite_api: Option<Api>,
    /// The environment variable that holds that server's key
    #[arg(long, value_name = "NAME", requires = "rewrite_endpoint")]
    rewrite_api_key_env: Option<String>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum LineRewrite {
    Infill,
    Cut,
}

impl RewriteArgs {
    /// Adds these to `options`, which has its methods. `key_variable` holds the main server's key.
    pub(super) fn apply(
        &self,
        options: &mut CompleteOptions,
        key_variable: &str,
    ) -> Result<(), Error> {
        self.refuse_options_without_effect(&options.settings.methods)?;
        options.settings.rewrite = self.rewrite()?;
        options.rewrite_server = self.server(&options.server)?;
        if let Some(threshold) = self.threshold {
            options.settings.threshold = threshold;
        }

        if let Some(line) = &self.repair_command {
            let mut hidden = vec![key_variable.to_owned()];
            if let Some(variable) = &self.rewrite_api_key_env {
                hidden.push(variable.clone());
            }
            options.settings.repair_command = Some(RepairCommand {
                line: line.clone(),
                timeout: options.server.timeout,
                hidden,
            });
        }
        Ok(())
    }

    fn refuse_options_without_effect(&self, methods: &[Method]) -> Result<(), Error> {
        let repairs = methods.contains(&Method::CompleteRewrite);
        let rewrites = methods.contains(&Method::RewriteComplete);
        let has_command = self.repair_command.is_some();
        let has_model = self.rewrite_model.is_some();

        let refusal = if has_command && !repairs {
            "--repair-command is for --method complete-rewrite"
        } else if has_model && !repairs && !rewrites {
            "--rewrite-model is for the methods that rewrite"
        } else if has_model && has_command && !rewrites {
            "--repair-command makes the repairs, which leaves --rewrite-model nothing to do"
        } else if self.threshold.is_some() && !rewrites && !has_command {
            "--threshold is for --method rewrite-complete, or for a --repair-command"
        } else if (self.rewrite.is_some() || self.fill_template.is_some()) && !rewrites {
            "--rewrite and --fill-template are for --method rewrite-complete"
        } else {
            return Ok(());
        };
        Err(Error::input(refusal))
    }

    fn rewrite(&self) -> Result<Rewrite, Error> {
        if let Some(template) = &self.fill_template {
            if matches!(self.rewrite, Some(LineRewrite::Cut)) {
                return Err(Error::input("--rewrite cut has no use for --fill-template"));
            }
            return Ok(Rewrite::Template(template.clone()));
        }
        Ok(match self.rewrite {
            None => Rewrite::Auto,
            Some(LineRewrite::Cut) => Rewrite::Cut,
            Some(LineRewrite::Infill) => Rewrite::Infill,
        })
    }

    /// The server of the model that rewrites, unless that is the model that completes.
    fn server(&self, main: &Server) -> Result<Option<Server>, Error> {
        let Some(model) = &self.rewrite_model else {
            return Ok(None);
        };
        let mut server = main.clone();
        server.model = model.clone();
        server.api = self.rewrite_api.unwrap_or(main.api);
        if let Some(endpoint) = &self.rewrite_endpoint {
            server.endpoint = endpoint.clone();
            // One server's key is not shown to another.
            server.key = match &self.rewrite_api_key_env {
                Some(variable) => Some(key_in(variable)?),
                None => None,
            };
        }
        Ok(Some(server))
    }
}

fn template(text: &str) -> Result<String, &'static str> {
    if text.contains("{prefix}") && text.contains("{suffix}") {
        Ok(text.to_owned())
    } else {
        Err("it must hold {prefix} and {suffix}")
    }
}
