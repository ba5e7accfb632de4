# What `cmake --install` puts in place, and `cpack -G DEB` and `cpack -G RPM` pack.

set(NODEBOOT_PACKAGER "nodeboot maintainers <nodeboot@packages.invalid>"
    CACHE STRING "Who the packages name as their maintainer")
set(CPACK_PACKAGE_CONTACT ${NODEBOOT_PACKAGER})
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

function(install_compressed source destination)
  get_filename_component(name ${source} NAME)
  set(packed ${PROJECT_BINARY_DIR}/${name}.gz)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  execute_process(COMMAND gzip -9nc ${source} OUTPUT_FILE ${packed} COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${packed} DESTINATION ${destination})
endfunction()

install(TARGETS nodeboot_boot DESTINATION bin)
install(TARGETS nodeboot DESTINATION libexec/nodeboot)
install(DIRECTORY units/ DESTINATION lib/systemd/system)
install(DIRECTORY packaging/sbin/ DESTINATION sbin USE_SOURCE_PERMISSIONS)
install(DIRECTORY packaging/libexec/ DESTINATION libexec/nodeboot USE_SOURCE_PERMISSIONS)
install(DIRECTORY packaging/compat/ DESTINATION share/nodeboot USE_SOURCE_PERMISSIONS)
install(FILES packaging/sysctl.conf DESTINATION lib/sysctl.d RENAME 60-nodeboot.conf)
install(FILES packaging/modules.conf DESTINATION lib/modules-load.d RENAME nodeboot.conf)
foreach(program nodeboot nodeboot-switch)
  install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions
          RENAME ${program})
endforeach()
install(DIRECTORY docs/ DESTINATION share/doc/nodeboot)
install(DIRECTORY packaging/prometheus DESTINATION share/doc/nodeboot)
install(FILES packaging/copyright DESTINATION share/doc/nodeboot)
foreach(page nodeboot nodeboot-switch)
  install_compressed(${PROJECT_SOURCE_DIR}/packaging/man/${page}.8 share/man/man8)
endforeach()

string(TIMESTAMP package_date "%a, %d %b %Y 00:00:00 +0000" UTC)
configure_file(packaging/changelog.in changelog @ONLY)
install_compressed(${PROJECT_BINARY_DIR}/changelog share/doc/nodeboot)

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Turns a freshly booted machine into a Kubernetes worker")
set(CPACK_PACKAGE_DESCRIPTION "Reads user data written for nodeadm, Bottlerocket, Ignition,
kubeadm or bootstrap.sh, starts containerd and kubelet, and says whether the
Node is Ready, or why it is not. It can also only observe a node.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS systemd)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mdadm, xfsprogs")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/hooks/postinst
                                       ${PROJECT_SOURCE_DIR}/packaging/hooks/prerm)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE Apache-2.0)
set(CPACK_RPM_PACKAGE_REQUIRES "gzip, systemd, tar")
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${PROJECT_SOURCE_DIR}/packaging/hooks/postinst)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${PROJECT_SOURCE_DIR}/packaging/hooks/prerm)
# Directories that belong to other packages.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/sbin /usr/libexec /usr/lib/systemd /usr/lib/systemd/system /usr/lib/sysctl.d
    /usr/lib/modules-load.d /usr/share/man /usr/share/man/man8 /usr/share/bash-completion
    /usr/share/bash-completion/completions)
include(CPack)
