-- The lifecycle of the LSP clients: one for each project, and one for files outside any.
local M = {}

local SOURCE_FILETYPES = vim.split(
  "bash c cpp cs css dart go haskell java javascript javascriptreact julia kotlin lua objc php python r ruby "
    .. "rust scala scss sh sql swift toml typescript typescriptreact yaml zig zsh",
  " "
)

---@return vim.lsp.Client? client the one that serves the current buffer
function M.get_current()
  return vim.lsp.get_clients({ name = "nextword", bufnr = 0 })[1]
end

--- Off stops the server, which frees its memory and silences completion plugins too.
---@param on boolean
function M.enable(on)
  vim.lsp.enable("nextword", on)
  if on then
    require("nextword.unnamed").attach()
  end
end

---@param on boolean
function M.enable_in_buffer(on)
  vim.b.nextword = on
  local client = M.get_current()
  if on then
    M.enable(vim.lsp.is_enabled("nextword")) -- This attaches to every buffer that lacks a client.
  elseif client then
    vim.lsp.buf_detach_client(0, client.id)
  end
end

function M.restart()
  if vim.lsp.is_enabled("nextword") then
    M.enable(false)
    M.enable(true)
  end
end

--- Call back whenever the server attaches to a buffer.
---@param group integer
---@param callback fun(client: vim.lsp.Client, buf: integer)
function M.call_on_attach(group, callback)
  vim.api.nvim_create_autocmd("LspAttach", {
    group = group,
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if client and client.name == "nextword" then
        callback(client, event.buf)
      end
    end,
  })
end

---@param client vim.lsp.Client
local function on_attach(client)
  if not vim.lsp.is_enabled("nextword") then
    -- Turned off while starting: vim.lsp.enable() stops only clients that have initialised.
    client:stop()
  elseif vim.lsp.inline_completion then
    -- Neovim's own ghost text, if it is on for some other server, would double ours.
    vim.lsp.inline_completion.enable(false, { client_id = client.id })
  end
end

---@param group integer
---@param options nextword.Options
function M.setup(group, options)
  M.call_on_attach(group, on_attach)
  local settings = options.settings and next(options.settings) and { nextword = options.settings } or nil
  local filetypes = options.filetypes
  if options.comments then
    filetypes =
      vim.list_extend(vim.deepcopy(filetypes or vim.lsp.config.nextword.filetypes), SOURCE_FILETYPES)
  end
  vim.lsp.config("nextword", { cmd = options.cmd, filetypes = filetypes, settings = settings })
  if options.cmd and vim.fn.executable(options.cmd[1] or "") == 0 then
    -- Neovim would only write this to its log.
    vim.notify(("nextword: cannot run %s; check the cmd option"):format(options.cmd[1]), vim.log.levels.ERROR)
  end
  for _, client in ipairs(settings and vim.lsp.get_clients({ name = "nextword" }) or {}) do
    client.settings = vim.lsp.config.nextword.settings
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  end
  M.enable(true)
end

return M
